package org.pathline.debug.internal.launch;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.Reflection;

/** Finds the machine that a CDT launch debugs on. */
final class DebuggerTarget {
    private static final String REMOTE_API = "org.eclipse.remote.core";
    private static final Pattern LOOPBACK = Pattern.compile("|localhost|127(\\.\\d+){3}|\\[?::1]?");
    private static final int SSH_PORT = 22;

    private DebuggerTarget() {
    }

    /** As {@code pathline record --target} takes it; empty for this machine. */
    static String of(Configuration configuration) throws Problem {
        String connection = configuration.text(Keys.CDT_CONNECTION);
        if (!connection.isEmpty()) {
            Reflection.start(REMOTE_API);
            return Reflection
                    .askService(REMOTE_API + ".IRemoteServicesManager", null, manager -> addressOf(manager, connection))
                    .orElseThrow(() -> new Problem(Messages.get("target.noConnection", connection),
                            Messages.get("target.remedy")));
        }
        if (!configuration.text(Keys.CDT_START_MODE).startsWith("remote")) {
            return "";
        }
        if (!configuration.flag(Keys.CDT_USES_TCP, true)) {
            throw new Problem(Messages.get("target.serial"), Messages.get("target.remedy"));
        }
        String host = configuration.text(Keys.CDT_HOST).strip();
        return LOOPBACK.matcher(host).matches() ? "" : "ssh://" + bracketed(host);
    }

    private static Optional<String> addressOf(Object manager, String name) {
        List<?> connections = Reflection.get(manager, "getAllRemoteConnections", List.class).orElse(List.of());
        return connections.stream().filter(each -> Reflection.call(each, "getName").equals(Optional.of(name)))
                .findFirst().flatMap(DebuggerTarget::addressOf);
    }

    private static Optional<String> addressOf(Object connection) {
        if (Reflection.call(connection, "getConnectionType").flatMap(type -> Reflection.call(type, "getScheme"))
                .equals(Optional.of("file"))) {
            return Optional.of("");
        }
        return Reflection.classBeside(connection, REMOTE_API + ".IRemoteConnectionHostService")
                .flatMap(type -> Reflection.call(connection, "getService", type))
                .flatMap(service -> Reflection.get(service, "getHostname", String.class).map(host -> {
                    String user = Reflection.get(service, "getUsername", String.class).orElse("");
                    int port = Reflection.get(service, "getPort", Integer.class).orElse(0);
                    return "ssh://" + (user.isEmpty() ? "" : user + "@") + bracketed(host)
                            + (port <= 0 || port == SSH_PORT ? "" : ":" + port);
                }));
    }

    private static String bracketed(String host) {
        return host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
    }
}
