package org.pathline.ui.internal.source;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

import org.eclipse.core.runtime.ListenerList;
import org.pathline.ui.internal.report.Session;

/** The report whose heat the text editors show: of those that are open, the one that was used last. */
public final class ActiveReport {
    private static final Deque<Session> SESSIONS = new ArrayDeque<>();
    private static final ListenerList<Runnable> LISTENERS = new ListenerList<>();
    private static final Runnable FORWARD = () -> LISTENERS.forEach(Runnable::run);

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

    public static void forget(Session session) {
        SESSIONS.remove(session);
        FORWARD.run();
    }
}
