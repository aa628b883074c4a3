package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import org.eclipse.equinox.security.storage.ISecurePreferences;
import org.eclipse.equinox.security.storage.SecurePreferencesFactory;
import org.eclipse.equinox.security.storage.StorageException;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Shell;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.data.Captures;

/** Logging in to an SSH server and to a listening agent, both on loopback. */
public class BoardTest extends DialogTest {
    private static final String TITLE = "Capture Options";

    private static CaptureSettings overSsh(String port, Path folder) {
        return demo(20).with(Key.TARGET, "ssh://me@127.0.0.1:" + port).with(Key.SSH_OPTION,
                "UserKnownHostsFile=" + folder.resolve("known_hosts"), "StrictHostKeyChecking=ask",
                "IdentityAgent=none",
                "IdentitiesOnly=yes", "IdentityFile=" + folder.resolve("key"), "ControlPath=none", "BatchMode=no");
    }

    private static void standIn(Path folder, String program, String script) throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("bin")).resolve(program),
                "#!/bin/sh\n" + script + "\n").toFile().setExecutable(true);
    }

    @Test
    public void hostKeyAndPasswordAreAskedOnce() throws IOException {
        assumeSampling();
        Path folder = scratch();
        try (Server ssh = Server.python("ssh_server", folder)) {
            String[] facts = ssh.said();
            plan(overSsh(facts[0], folder).plus(Key.SSH_OPTION, "PubkeyAuthentication=no").with(Key.NAME, "ssh"));
            Shell options = openDialog(TITLE);
            push(options, "Test");
            Shell question = Ui.dialog("Unknown Host Key");
            awaitWords(question, facts[1]);
            Ui.close(question, "Trust and Connect");
            answer(Ui.dialog("Password"), "wrong");
            question = Ui.dialog("Password");
            awaitWords(question, "not accepted");
            toggle(question, "Remember");
            answer(question, facts[2]);
            awaitWords(options, "Connected");
            Ui.close(Ui.dialog(TITLE), "OK");

            Ui.clickTool("Start");
            assertTrue(Programs.report(awaitReport("ssh-1"), "--view functions", "function").contains("median"));
            assertEquals(List.of("wrong", "right", "right"), Files.readAllLines(folder.resolve("attempts")));
        }
    }

    @Test
    public void passphraseAndSudoAreAskedAndCancelEndsTheLogin() throws IOException {
        Path folder = scratch();
        try (Server ssh = Server.python("ssh_server", folder)) {
            String[] facts = ssh.said();
            plan(overSsh(facts[0], folder).with(Key.NAME, "refused"));
            Ui.clickTool("Start");
            Ui.close(Ui.dialog("Unknown Host Key"), "Cancel");
            Ui.settle();
            assertFalse(Files.exists(folder.resolve("known_hosts")));
            Ui.clickTool("Start");
            Ui.close(Ui.dialog("Unknown Host Key"), "Trust and Connect");
            Ui.close(Ui.dialog("Passphrase"), "Cancel");
            Ui.settle();
            assertTrue(Catalog.isFree(Captures.folder(), "refused-1"));

            standIn(folder, "id", "echo 1000");
            standIn(folder, "sudo",
                    "printf %s \"$3\" >&2; read -r word; [ \"$word\" = sesame ] && shift 4 && exec \"$@\"");
            Shell options = openDialog(TITLE);
            toggle(options, "Run the agent through sudo");
            push(options, "Test");
            answer(Ui.dialog("Passphrase"), facts[3]);
            Shell sudo = Ui.dialog("Password");
            awaitWords(sudo, "Password for sudo");
            answer(sudo, "sesame");
            awaitWords(options, "Connected");
            Ui.close(Ui.dialog(TITLE), "Cancel");
            assertEquals("Not even an empty password was tried", "", Files.readString(folder.resolve("attempts")));
        }
    }

    @Test
    public void tokenGoesToTheSecureStorage() throws IOException, StorageException {
        assumeSampling();
        try (Server agent =
                new Server(Map.of(), Programs.BUILD.resolve("bin/pathline-agent"), "listen", "--allow-command", "0")) {
            String address = agent.said()[2];
            String token = agent.said()[1];
            // sudo is left over from another target, and does not apply here.
            plan(demo(20).with(Key.NAME, "tcp").with(Key.SUDO, true));
            Combo field = (Combo) field(Ui.window(), "target");
            Ui.type(field, address);
            Ui.clickTool("Start");
            answer(Ui.dialog("Agent\u2019s Token"), "0123456789abcdef");
            Shell question = Ui.dialog("Agent\u2019s Token");
            awaitWords(question, "refused the token");
            answer(question, token);
            assertTrue(Programs.report(awaitReport("tcp-1"), "--view functions", "function").contains("median"));
            assertEquals(address, Ui.get(() -> field.getItem(1)));

            ISecurePreferences tokens = SecurePreferencesFactory.getDefault().node("/org.pathline/tokens");
            assertEquals(token, tokens.get(address, ""));
            assertFalse(Files.readString(Path.of("keyring")).contains(token));
            // Under another name for the same agent, only the storage knows the token.
            String other = address.replace("127.0.0.1", "127.1");
            tokens.put(other, token, true);
            Ui.type(field, other);
            Ui.clickTool("Start");
            awaitReport("tcp-2");
        }
    }
}
