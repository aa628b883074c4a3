package org.pathline.tests;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.pathline.debug.internal.Reflection;
import org.pathline.debug.internal.launch.Keys;

/** The flows with a launch that CDT copies to a board and starts under gdbserver there, all over SSH. */
public class CdtRemoteTest extends CdtTest {
    private Board board;

    @Override
    protected ILaunchConfiguration debugConfiguration() throws CoreException, IOException {
        board = new Board();
        String name = "board " + board.port();
        InstanceScope.INSTANCE.getNode("org.eclipse.jsch.core").put("SSH2HOME", board.folder().toString());
        List.of("org.eclipse.jsch.core", "org.eclipse.remote.core").forEach(Reflection::start);
        Reflection
                .askService("org.eclipse.jsch.core.IJSchService", null, service -> Reflection.call(service, "getJSch"))
                .ifPresent(jsch -> Reflection.call(jsch, "setKnownHosts",
                        board.folder().resolve("known_hosts").toString()));
        Object connection = Reflection
                .askService("org.eclipse.remote.core.IRemoteServicesManager", null,
                        manager -> Reflection.call(manager, "getConnectionType", "org.eclipse.remote.JSch"))
                .flatMap(type -> Reflection.call(type, "newConnection", name)).orElseThrow();
        Map.of("JSCH_ADDRESS_ATTR", "127.0.0.1", "JSCH_PORT_ATTR", board.port(), "JSCH_USERNAME_ATTR", "me",
                "JSCH_IS_PASSWORD_ATTR", "true", "JSCH_USE_LOGIN_SHELL_ATTR", "false")
                .forEach((key, value) -> Reflection.call(connection, "setAttribute", key, value));
        Reflection.call(connection, "setSecureAttribute", "JSCH_PASSWORD_ATTR", board.password());
        Reflection.call(connection, "save").orElseThrow();

        ILaunchConfigurationWorkingCopy copy = Phases.configuration(CdtGdbserverTest.REMOTE_TYPE, "100");
        copy.setAttribute(Keys.CDT_START_MODE, "remote");
        copy.setAttribute(Keys.CDT_STOPS_AT_MAIN, false);
        copy.setAttribute(Keys.CDT_CONNECTION, name);
        copy.setAttribute(Keys.CDT_REMOTE_PATH, board.folder().resolve(Phases.NAME).toString());
        copy.setAttribute(Keys.CDT_PRELUDE, "export GREETING=prelude");
        // CDT misses a gdbserver that is ready before CDT has begun to read its output.
        Path gdbserver = Files.writeString(board.folder().resolve("gdbserver"),
                "#!/bin/sh\nsleep 2\nexec /usr/bin/python3 -m support.loopback_gdbserver \"$@\"\n");
        assertTrue(gdbserver.toFile().setExecutable(true));
        copy.setAttribute("org.eclipse.debug.core.ATTR_GDBSERVER_COMMAND", gdbserver.toString());
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            copy.setAttribute("org.eclipse.debug.core.ATTR_GDBSERVER_PORT", Integer.toString(free.getLocalPort()));
        }
        copy.setAttribute(Keys.SETTINGS, board.sshOptions().toLines());
        copy.setPreferredLaunchDelegate(Set.of(ILaunchManager.DEBUG_MODE), "org.eclipse.rse.remotecdt.dsf.debug");
        return copy.doSave();
    }

    @Override
    protected String expectedOutput() {
        return board.folder().resolve(Phases.NAME) + " runs in " + Path.of("").toAbsolutePath()
                + " with [100] and [prelude]";
    }

    @Override
    protected void stopServers() {
        if (board != null) {
            board.close();
        }
    }
}
