package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import org.eclipse.swt.dnd.DND;
import org.eclipse.swt.dnd.DropTarget;
import org.eclipse.swt.dnd.DropTargetAdapter;
import org.eclipse.swt.dnd.DropTargetEvent;
import org.eclipse.swt.dnd.FileTransfer;
import org.eclipse.swt.widgets.Control;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.FileChoice;

/** Lets files be dropped on a control, from a file manager or the Project Explorer. */
final class Drops {
    private Drops() {
    }

    static void accept(Control control, Consumer<List<Path>> taker) {
        DropTarget target = new DropTarget(control, DND.DROP_COPY | DND.DROP_DEFAULT);
        target.setTransfer(FileTransfer.getInstance());
        target.addDropListener(new DropTargetAdapter() {
            /** Never a move, after which the source would delete its file. */
            @Override
            public void dragOver(DropTargetEvent event) {
                event.detail = DND.DROP_COPY;
                event.feedback = DND.FEEDBACK_NONE;
            }

            @Override
            public void drop(DropTargetEvent event) {
                if (event.data instanceof String[] files) {
                    Activator.later(() -> {
                        if (!control.isDisposed()) {
                            taker.accept(Arrays.stream(files).map(FileChoice::of).flatMap(Optional::stream).toList());
                        }
                    });
                }
            }
        });
    }
}
