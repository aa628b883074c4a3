package org.pathline.debug.internal;

import org.eclipse.core.runtime.CoreException;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Errors;

/** Why a launch or a debugger cannot do what was asked, and what the user can do about it. */
public final class Problem extends Exception {
    private static final long serialVersionUID = 1L;

    private final String remedy;

    public Problem(String cause, String remedy) {
        super(cause);
        this.remedy = remedy;
    }

    public Problem(CoreException cause) {
        this(cause.getStatus().getMessage(), "");
    }

    public Problem(PathlineException cause) {
        this(cause.getMessage(), cause.remedy());
    }

    /** Tells the user, and not the log. Callable from any thread. */
    public void show(String title) {
        Errors.show(title, getMessage(), remedy);
    }
}
