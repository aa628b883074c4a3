package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

import org.eclipse.swt.widgets.Shell;
import org.junit.Assume;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.ui.internal.Stored;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.FileJobs;
import org.pathline.ui.internal.editor.ReportEditor;

/** The dialogs and the list with a stand-in for gatord, on loopback. */
public class GatordTest extends DialogTest {
    @Test
    public void gatordIsRecognisedAndRecordedFrom() throws IOException, PathlineException {
        try (Server gatord = Server.python("gatord", "--until-input-ends")) {
            plan(CaptureSettings.DEFAULT.with(Key.TARGET, "127.0.0.1:" + gatord.said()[0]).with(Key.NAME, "gator"));
            Shell dialog = openDialog("Capture Options");
            push(dialog, "Test");
            awaitWords(dialog, "Mali is disabled");
            showTab(dialog, "Images");
            awaitWords(dialog, "gatord sends no programs");
            assertFalse(Ui.get(field(dialog, "keep-images")::isEnabled));
            showTab(dialog, "Program");
            pick(field(dialog, "all"), "Running processes");
            awaitWords(dialog, "-i PID");
            assertFalse(Ui.get(button(dialog, "OK")::isEnabled));
            Ui.close(dialog, "Cancel");

            dialog = openDialog("Counter Configuration");
            CountersTest.awaitAvailable(dialog, "Cortex_A53   2 of 2 slots left");
            CountersTest.choosePreset(dialog, "Cycles per instruction");
            CountersTest.awaitAvailable(dialog, "Cortex_A72   1 of 2 slots left");
            Ui.close(dialog, "OK");

            Ui.clickTool("Start");
            Path report = Captures.folder().resolve("gator-1.plr");
            Ui.awaitTrue("the live view", () -> !ReportEditor.showing(report).isEmpty());
            Ui.clickTool("Stop");
            Ui.settle();
            assertTrue(Programs.report(report, "--view snippets", "title", "is_available")
                    .contains("Cycles per instruction 1"));
        }
        Path zip = scratch().resolve("from a colleague.zip");
        Programs.runIn(Captures.folder(), "/usr/bin/python3", "-m", "zipfile", "-c", zip, "gator-1.apc");
        Ui.run(() -> FileJobs.importFile(zip));
        Path copy = awaitReport("from a colleague");
        assertEquals(Programs.report(copy.resolveSibling("gator-1.plr"), "--view functions", "function", "self"),
                Programs.report(copy, "--view functions", "function", "self"));
        Ui.run(() -> Ui.page().closeAllEditors(false));
        clickEntry("from a colleague", 1, 2);
        awaitReport("from a colleague");
        List<Row> listed =
                Catalog.list(Captures.folder()).stream().filter(row -> row.text("name").startsWith("from a")).toList();
        assertEquals("from a colleague.apc.zip", listed.get(0).text("name"));
        assertEquals(listed.get(1).real("duration"), listed.get(0).real("duration"), 0);
    }

    private static DatagramChannel listen(String host, int port) throws IOException {
        DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET);
        try {
            channel.bind(new InetSocketAddress(host, port)).configureBlocking(false);
        } catch (BindException e) {
            channel.close();
            Assume.assumeNoException("A gatord runs on this machine", e);
        }
        return channel;
    }

    /** The ports are fixed, so the address is one of loopback's millions. No other is asked. */
    @Test
    public void browseAsksOnlyWhenPressed() throws IOException {
        Random random = new Random();
        String host = "127." + (1 + random.nextInt(250)) + "." + random.nextInt(250) + "." + (1 + random.nextInt(250));
        Ui.run(() -> {
            Stored.settings("browse").put("addresses", host);
            Stored.settings("browse").put("skipsAdb", true);
        });
        try (DatagramChannel older = listen(host, 30_001); DatagramChannel daemon = listen(host, 30_003)) {
            Shell options = openDialog("Capture Options");
            Ui.settle();
            assertNull(older.receive(ByteBuffer.allocate(64)));
            daemon.configureBlocking(true);
            CompletableFuture.runAsync(() -> answerDiscovery(daemon));
            push(options, "Browse");
            Shell browser = Ui.dialog("Browse for a Target");
            Ui.settle();
            // On a busy machine the answer can miss the second that a search takes.
            for (int searches = 0; searches < 30 && !textOf(browser).contains("Found: 1"); searches++) {
                push(browser, "Search Again");
                Ui.settle();
            }
            Ui.close(browser, "OK");
            Ui.close(Ui.dialog("Capture Options"), "OK");
            assertEquals(host + ":8123", planned().get(Key.TARGET));
        }
    }

    private static void answerDiscovery(DatagramChannel daemon) {
        ByteBuffer answer = ByteBuffer.allocate(84).order(ByteOrder.LITTLE_ENDIAN)
                .put(0, "STR_ANS ".getBytes(StandardCharsets.US_ASCII))
                .put(28, "board".getBytes(StandardCharsets.US_ASCII))
                .putInt(72, 8123).putInt(76, 950);
        try {
            while (daemon.isOpen()) {
                SocketAddress asker = daemon.receive(ByteBuffer.allocate(64));
                daemon.send(answer.rewind(), asker);
            }
        } catch (IOException expected) {
            // The test has closed the socket.
        }
    }
}
