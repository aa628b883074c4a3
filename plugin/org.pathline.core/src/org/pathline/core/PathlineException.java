package org.pathline.core;

import org.pathline.core.internal.Native;

/** A failure, with its cause as the message and what the user can do about it. */
public final class PathlineException extends Exception {
    private static final long serialVersionUID = 1L;

    /** In the order of enum pl_error_code. */
    public enum Code {
        OTHER, NO_MEMORY, CANCELLED, ARGUMENT, NOT_FOUND, PERMISSION, EXISTS, FORMAT, UNSUPPORTED, SYSTEM, LIMIT,
        CRASHED, TARGET, TOKEN
    }

    private final Code code;
    private final String remedy;

    public PathlineException(Code code, String cause, String remedy) {
        super(cause);
        this.code = code;
        this.remedy = remedy;
    }

    /** Called from C. */
    PathlineException(int code, byte[] cause, byte[] remedy) {
        this(code < Code.values().length ? Code.values()[code] : Code.OTHER, Native.decode(cause),
                Native.decode(remedy));
    }

    public Code code() {
        return code;
    }

    /** A sentence without its full stop, or empty. */
    public String remedy() {
        return remedy;
    }

    public boolean isCancellation() {
        return code == Code.CANCELLED;
    }
}
