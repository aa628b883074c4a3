package org.pathline.core;

import org.pathline.core.internal.Native;

/** What a task has to say; struct pl_task_event explains the components. */
public record TaskEvent(Kind kind, String text, String detail, long done, long total, long elapsedNs, long bytes,
        long samples, long lost) {
    /** In the order of enum pl_task_event_kind. */
    public enum Kind {
        QUIET, PROGRESS, WARNING, OUTPUT, READABLE, FINISHED
    }

    /** Called from C. */
    TaskEvent(int kind, byte[] text, byte[] detail, long done, long total, long elapsedNs, long bytes, long samples,
            long lost) {
        this(Kind.values()[kind], Native.decode(text), Native.decode(detail), done, total, elapsedNs, bytes, samples,
                lost);
    }
}
