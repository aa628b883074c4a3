package org.pathline.ui.internal.data;

import java.util.function.Consumer;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.Cancellation;
import org.pathline.core.CaptureRequest;
import org.pathline.core.CaptureSettings;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;

/** Asks a target on behalf of a control, one question at a time. An answer that comes too late is dropped. */
final class Inquiry {
    /** The part that runs in the background. */
    interface Asking<T> {
        T run(CaptureRequest request, Cancellation cancellation) throws PathlineException;
    }

    private Cancellation current;

    Inquiry(Control owner) {
        owner.addListener(SWT.Dispose, event -> cancel());
    }

    boolean isOpen() {
        return current != null;
    }

    void cancel() {
        if (current != null) {
            current.request();
            current = null;
        }
    }

    /** The listeners hear on the user interface's thread. A user who refuses to log in causes a cancellation. */
    <T> void ask(CaptureSettings settings, Asking<T> asking, Consumer<T> onAnswer,
            Consumer<PathlineException> onFailure) {
        cancel();
        Cancellation cancellation = new Cancellation();
        current = cancellation;
        Jobs.start(Messages.get("target.asking"), () -> {
            try {
                T answer = Access.reach(settings.connection().applicable(), cancellation::request,
                        cancellation::isRequested,
                        request -> asking.run(request, cancellation));
                deliver(cancellation, () -> onAnswer.accept(answer));
            } catch (PathlineException e) {
                deliver(cancellation, () -> onFailure.accept(e));
            }
        });
    }

    private void deliver(Cancellation cancellation, Runnable delivery) {
        Activator.later(() -> {
            if (current == cancellation) {
                current = null;
                delivery.run();
            }
        });
    }
}
