package org.pathline.debug.internal.debugger;

import java.util.Optional;

import org.eclipse.debug.core.DebugException;
import org.eclipse.debug.core.model.IStackFrame;
import org.pathline.debug.internal.launch.LaunchSources;

/** Where a frame of a debugger is. The file is empty if that is not known. */
public record Frame(String function, String file, int line) {
    public static boolean isFrame(Object element) {
        return element instanceof IStackFrame || element != null && Dsf.isFrame(element);
    }

    /** Waits for the debugger. */
    public static Optional<Frame> of(Object element) {
        if (!(element instanceof IStackFrame frame)) {
            return Dsf.frameOf(element);
        }
        try {
            Optional<String> file = Optional.ofNullable(frame.getLaunch().getSourceLocator())
                    .map(locator -> locator.getSourceElement(frame)).flatMap(LaunchSources::pathOf);
            return Optional.of(new Frame(frame.getName(), file.orElse(""), frame.getLineNumber()));
        } catch (DebugException resumed) {
            return Optional.empty();
        }
    }
}
