package org.pathline.ui.internal.data;

import java.io.File;
import java.util.List;

import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.CaptureRequest;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Messages;

/** Edits the settings of the next capture. */
final class CaptureOptionsDialog extends FormDialog {
    /** 0 is the library's normal rate. */
    private static final List<Integer> RATES = List.of(101, 0, 10_007);
    private static final List<CaptureRequest.CallGraph> CALL_GRAPHS = List.of(CaptureRequest.CallGraph.DWARF,
            CaptureRequest.CallGraph.FRAME_POINTERS, CaptureRequest.CallGraph.NONE);

    private Combo scope;
    private Text folder;
    private Combo rate;
    private Combo callGraph;
    private Text duration;

    CaptureOptionsDialog(Shell parent) {
        super(parent, Messages.get("options.title"), Messages.get("options.message"));
    }

    @Override
    protected void createForm(Composite form) {
        CaptureSettings settings = CaptureSettings.load();
        scope = choice(form, Messages.get("options.scope"), settings.scope().ordinal(),
                Messages.get("options.scope.command"),
                Messages.get("options.scope.processes"), Messages.get("options.scope.system"));
        folder = pathField(form, Messages.get("options.folder"), settings.workingDirectory(), true);
        rate = choice(form, Messages.get("options.rate"), Math.max(0, RATES.indexOf(settings.rateHz())),
                Messages.get("options.rate.low"),
                Messages.get("options.rate.normal"), Messages.get("options.rate.high"));
        callGraph = choice(form, Messages.get("options.stacks"), Math.max(0, CALL_GRAPHS.indexOf(settings.callGraph())),
                Messages.get("options.stacks.dwarf"), Messages.get("options.stacks.fp"),
                Messages.get("options.stacks.none"));
        duration = field(form, Messages.get("options.duration"), formatTime(settings.duration()),
                Messages.get("options.duration.hint"));
    }

    @Override
    protected String problem() {
        if (!folder.getText().isBlank() && !new File(folder.getText().strip()).isDirectory()) {
            return Messages.get("options.noFolder");
        }
        return parseTime(duration.getText()).isEmpty() ? Messages.get("dialog.badTime") : null;
    }

    @Override
    protected void okPressed() {
        new CaptureSettings(CaptureRequest.Scope.values()[scope.getSelectionIndex()], folder.getText().strip(),
                RATES.get(rate.getSelectionIndex()), CALL_GRAPHS.get(callGraph.getSelectionIndex()),
                parseTime(duration.getText()).orElseThrow()).save();
        super.okPressed();
    }
}
