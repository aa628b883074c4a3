package org.pathline.ui.internal.source;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import org.eclipse.core.runtime.ListenerList;
import org.pathline.ui.internal.report.Session;

/** The report whose heat the text editors show: of those that are open, the one that was used last. */
public final class ActiveReport {
    private static final Deque<Session> SESSIONS = new ArrayDeque<>();
    private static final ListenerList<Runnable> LISTENERS = new ListenerList<>();
    private static final Runnable FORWARD = () -> LISTENERS.forEach(Runnable::run);
    private static final Map<Session, LineDifferences> DIFFERENCES = new HashMap<>();

    private ActiveReport() {
    }

    public static Optional<Session> get() {
        return Optional.ofNullable(SESSIONS.peekFirst()).filter(Session::isOpen);
    }

    /** They hear when it is another report, and when its selection changes. */
    public static ListenerList<Runnable> listeners() {
        return LISTENERS;
    }

    public static void use(Session session) {
        if (SESSIONS.peekFirst() != session) {
            SESSIONS.remove(session);
            SESSIONS.addFirst(session);
            session.listeners().add(FORWARD);
            FORWARD.run();
        }
    }

    /** The editors show how a comparison's lines differ, in place of the heat of its newer report. */
    public static void use(Session after, LineDifferences differences) {
        DIFFERENCES.put(after, differences);
        SESSIONS.remove(after);
        use(after);
    }

    /** Null unless the active report is one side of a comparison. */
    static LineDifferences differences() {
        return DIFFERENCES.get(SESSIONS.peekFirst());
    }

    public static void forget(Session session) {
        DIFFERENCES.remove(session);
        SESSIONS.remove(session);
        FORWARD.run();
    }
}
