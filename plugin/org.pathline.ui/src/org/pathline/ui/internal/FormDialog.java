package org.pathline.ui.internal;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.dialogs.TitleAreaDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.DirectoryDialog;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;

/** A dialog of labelled fields in three columns, which checks them as they change. */
public abstract class FormDialog extends TitleAreaDialog {
    private final String title;
    private final String message;

    protected FormDialog(Shell parent, String title, String message) {
        super(parent);
        this.title = title;
        this.message = message;
        setHelpAvailable(false);
    }

    protected abstract void createForm(Composite form);

    /** What is wrong with the input, or null. */
    protected abstract String problem();

    @Override
    protected boolean isResizable() {
        return true;
    }

    @Override
    protected Control createDialogArea(Composite parent) {
        Composite area = (Composite) super.createDialogArea(parent);
        getShell().setText(title);
        setTitle(title);
        setMessage(message);
        Composite form = new Composite(area, SWT.NONE);
        GridLayoutFactory.swtDefaults().numColumns(3).margins(12, 12).spacing(8, 8).applyTo(form);
        GridDataFactory.fillDefaults().grab(true, true).applyTo(form);
        createForm(form);
        return area;
    }

    @Override
    public void create() {
        super.create();
        check();
    }

    protected final void check() {
        Button ok = getButton(IDialogConstants.OK_ID);
        if (ok != null) {
            String problem = problem();
            setErrorMessage(problem);
            ok.setEnabled(problem == null);
        }
    }

    private static Label label(Composite form, String text) {
        Label label = new Label(form, SWT.NONE);
        label.setText(text);
        return label;
    }

    /** For a control of several lines. */
    protected static void topLabel(Composite form, String text) {
        GridDataFactory.swtDefaults().align(SWT.BEGINNING, SWT.BEGINNING).indent(0, 4).applyTo(label(form, text));
    }

    protected final Text field(Composite form, String label, String value, String hint) {
        label(form, label);
        Text text = new Text(form, SWT.BORDER);
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).span(2, 1).hint(360, SWT.DEFAULT)
                .applyTo(text);
        text.setText(value);
        text.setMessage(hint);
        text.addListener(SWT.Modify, event -> check());
        return text;
    }

    protected final Text pathField(Composite form, String label, String value, boolean isFolder) {
        Text text = field(form, label, value, "");
        ((GridData) text.getLayoutData()).horizontalSpan = 1;
        button(form, Messages.get("dialog.browse"), () -> choosePath(isFolder).ifPresent(text::setText));
        return text;
    }

    protected final Optional<String> choosePath(boolean isFolder) {
        return Optional.ofNullable(
                isFolder ? new DirectoryDialog(getShell()).open() : new FileDialog(getShell(), SWT.OPEN).open());
    }

    protected final Combo choice(Composite form, String label, int chosen, String... items) {
        label(form, label);
        Combo combo = new Combo(form, SWT.READ_ONLY);
        GridDataFactory.fillDefaults().span(2, 1).applyTo(combo);
        combo.setItems(items);
        combo.select(chosen);
        combo.addListener(SWT.Selection, event -> check());
        return combo;
    }

    protected final Button button(Composite parent, String text, Runnable work) {
        Button button = new Button(parent, SWT.PUSH);
        button.setText(text);
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.BEGINNING).applyTo(button);
        button.addListener(SWT.Selection, event -> work.run());
        return button;
    }

    /** Seconds, with a point or a comma, or M:SS. Empty is zero; what is neither gives nothing. */
    protected static Optional<Duration> parseTime(String text) {
        Matcher time = Pattern.compile("(?:(\\d{1,5}):)?(\\d{1,7}(?:\\.\\d*)?|\\.\\d+)\\s*s?")
                .matcher(text.isBlank() ? "0" : text.strip().replace(',', '.'));
        if (!time.matches()) {
            return Optional.empty();
        }
        return Optional.of(Duration.ofMinutes(time.group(1) == null ? 0 : Long.parseLong(time.group(1)))
                .plusNanos(Math.round(Double.parseDouble(time.group(2)) * Duration.ofSeconds(1).toNanos())));
    }

    /** The reverse of {@link #parseTime}. */
    protected static String formatTime(Duration time) {
        return time.isZero() ? ""
                : java.math.BigDecimal.valueOf(time.toNanos(), 9).stripTrailingZeros().toPlainString();
    }
}
