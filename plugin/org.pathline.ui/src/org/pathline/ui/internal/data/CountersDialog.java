package org.pathline.ui.internal.data;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Messages;

/** Chooses the counters of the next capture. */
final class CountersDialog extends FormDialog {
    private CountersEditor editor;

    CountersDialog(Shell parent) {
        super(parent, Messages.get("counters.title"), Messages.get("counters.message"));
    }

    @Override
    protected void createForm(Composite form) {
        editor = new CountersEditor(form, this::check);
        GridDataFactory.fillDefaults().span(3, 1).grab(true, true).hint(1020, 520).applyTo(editor);
        editor.show(NextCapture.settings());
    }

    @Override
    protected String problem() {
        return editor.problem();
    }

    @Override
    protected void okPressed() {
        NextCapture.set(editor.settings());
        super.okPressed();
    }
}
