package org.pathline.tests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import org.pathline.core.CaptureSettings;

/** An SSH server on loopback that stands for a board, and lets ssh in without a question. */
final class Board implements AutoCloseable {
    private final Path folder = Files.createTempDirectory(Path.of("").toAbsolutePath(), "board");
    private final Server server = Server.python("cdt_board", folder);
    private final String[] facts = server.said();

    Board() throws IOException {
        // The fields start it.
    }

    Path folder() {
        return folder;
    }

    String port() {
        return facts[0];
    }

    String password() {
        return facts[1];
    }

    String address() {
        return "ssh://me@127.0.0.1:" + port();
    }

    CaptureSettings sshOptions() {
        return sshOptions(folder);
    }

    /** They keep the user's own keys and known hosts out of it. */
    static CaptureSettings sshOptions(Path folder) {
        return CaptureSettings.DEFAULT.with(CaptureSettings.Key.SSH_OPTION,
                "UserKnownHostsFile=" + folder.resolve("known_hosts"), "IdentityFile=" + folder.resolve("key"),
                "IdentityAgent=none", "IdentitiesOnly=yes", "ControlPath=none");
    }

    /** Breaks the connections too. */
    @Override
    public void close() {
        server.close();
    }
}
