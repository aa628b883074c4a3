package org.pathline.ui.internal.data;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Messages;

/** Edits the settings of the next capture. */
final class CaptureOptionsDialog extends FormDialog {
    private ConfigurationBar configurations;
    private OptionsEditor editor;

    CaptureOptionsDialog(Shell parent) {
        super(parent, Messages.get("options.title"), Messages.get("options.message"));
    }

    @Override
    protected void createForm(Composite form) {
        configurations = new ConfigurationBar(form, () -> editor.settings(), settings -> {
            editor.show(settings);
            check();
        });
        editor = new OptionsEditor(form, true, this::check);
        GridDataFactory.fillDefaults().span(3, 1).grab(true, true).hint(720, 450).applyTo(editor);
        editor.show(NextCapture.settings());
    }

    @Override
    protected String problem() {
        String problem = editor.problem();
        configurations.allowSaving(problem == null);
        return problem;
    }

    @Override
    protected void okPressed() {
        NextCapture.setConfiguration(configurations.chosen());
        NextCapture.remember(Key.TARGET, editor.settings().get(Key.TARGET));
        NextCapture.set(editor.settings());
        super.okPressed();
    }
}
