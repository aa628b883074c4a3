package org.pathline.ui.internal.data;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

import org.eclipse.jface.dialogs.IDialogSettings;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.ArrayContentProvider;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.jface.viewers.StyledString;
import org.eclipse.jface.viewers.TableViewer;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.CaptureSettings;
import org.pathline.core.Row;
import org.pathline.core.Target;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Stored;

/** Finds daemons on the network, and Android devices. Nothing is sent until this dialog is opened. */
final class BrowseDialog extends FormDialog {
    private final IDialogSettings saved = Stored.settings("browse");
    private Inquiry inquiry;
    private TableViewer found;
    private Hint status;
    private Text addresses;
    private Button asksAdb;
    private String chosen;

    private BrowseDialog(Shell parent) {
        super(parent, Messages.get("browse.title"), Messages.get("browse.message"));
    }

    /** The address of the target that the user chooses. */
    static Optional<String> choose(Shell parent) {
        BrowseDialog dialog = new BrowseDialog(parent);
        return dialog.open() == OK ? Optional.ofNullable(dialog.chosen) : Optional.empty();
    }

    @Override
    protected void createForm(Composite form) {
        inquiry = new Inquiry(form);
        found = new TableViewer(form, SWT.BORDER | SWT.SINGLE | SWT.V_SCROLL | SWT.NO_SCROLL);
        GridDataFactory.fillDefaults().span(3, 1).grab(true, true).hint(560, 200).applyTo(found.getControl());
        found.setContentProvider(ArrayContentProvider.getInstance());
        found.setLabelProvider(Styles.labels(Row.class, row -> new StyledString(Formats.cell(row, "target"))
                .append("   " + Formats.cell(row, "name"), Styles.BOLD)
                .append("   " + Formats.cell(row, "detail"), Styles.MUTED)));
        found.addSelectionChangedListener(event -> {
            chosen = found.getStructuredSelection().getFirstElement() instanceof Row row ? row.text("target") : null;
            check();
        });
        found.addDoubleClickListener(event -> okPressed());
        status = new Hint(form);
        GridDataFactory.fillDefaults().span(3, 1).hint(200, 38).applyTo(status);
        Fields fields = new Fields(form, this::check);
        addresses =
                fields.text(Messages.get("browse.addresses"), Objects.requireNonNullElse(saved.get("addresses"), ""),
                        Messages.get("browse.addresses.hint"));
        ((GridData) addresses.getLayoutData()).horizontalSpan = 1;
        Fields.button(form, Messages.get("browse.again"), this::search);
        asksAdb = fields.check(Messages.get("browse.adb"));
        asksAdb.setSelection(!saved.getBoolean("skipsAdb"));
        search();
    }

    private void search() {
        List<String> asked =
                Arrays.stream(addresses.getText().split("[\\s,]+")).filter(word -> !word.isEmpty()).toList();
        boolean withAdb = asksAdb.getSelection();
        saved.put("addresses", addresses.getText());
        saved.put("skipsAdb", !withAdb);
        found.setInput(List.of());
        status.show(Messages.get("browse.searching"));
        inquiry.ask(CaptureSettings.DEFAULT, (request, cancellation) -> Target.discover(asked, withAdb, cancellation),
                targets -> {
                    found.setInput(targets);
                    found.setSelection(new StructuredSelection(targets.stream().limit(1).toList()));
                    status.show(targets.isEmpty() ? Messages.get("browse.none")
                            : Messages.get("browse.found", targets.size()));
                }, failure -> status.show(Errors.describe(failure.getMessage(), failure.remedy(), " "), true));
    }

    @Override
    protected String problem() {
        return null;
    }

    @Override
    protected boolean isComplete() {
        return chosen != null;
    }
}
