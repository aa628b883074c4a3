package org.pathline.ui.internal;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.dialogs.TitleAreaDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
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

    /** False keeps OK disabled without a complaint. */
    protected boolean isComplete() {
        return true;
    }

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
        Fields.layOut(form);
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
            setErrorMessage(problem == null ? null : Formats.withoutMnemonics(problem));
            ok.setEnabled(problem == null && isComplete());
        }
    }

    /** For a control of several lines. */
    protected final void topLabel(Composite form, String text) {
        new Fields(form, this::check).topLabel(text);
    }

    protected final Text field(Composite form, String label, String value, String hint) {
        return new Fields(form, this::check).text(label, value, hint);
    }

    protected final Text pathField(Composite form, String label, String value, boolean isFolder) {
        return new Fields(form, this::check).path(label, value, isFolder);
    }

    protected final Optional<String> choosePath(boolean isFolder) {
        return Fields.choosePath(getShell(), isFolder);
    }

    protected final Combo choice(Composite form, String label, int chosen, String... items) {
        Combo combo = new Fields(form, this::check).choice(label, SWT.READ_ONLY, items);
        combo.select(chosen);
        return combo;
    }

    protected final Button button(Composite parent, String text, Runnable work) {
        return Fields.button(parent, text, work);
    }

    /** Seconds, with a point or a comma, or M:SS. Empty is zero; what is neither gives nothing. */
    public static Optional<Duration> parseTime(String text) {
        Matcher time = Pattern.compile("(?:(\\d{1,5}):)?(\\d{1,7}(?:\\.\\d*)?|\\.\\d+)\\s*s?")
                .matcher(text.isBlank() ? "0" : text.strip().replace(',', '.'));
        if (!time.matches()) {
            return Optional.empty();
        }
        return Optional.of(Duration.ofMinutes(time.group(1) == null ? 0 : Long.parseLong(time.group(1)))
                .plusNanos(Math.round(Double.parseDouble(time.group(2)) * Duration.ofSeconds(1).toNanos())));
    }

    /** The reverse of {@link #parseTime}. */
    public static String formatTime(Duration time) {
        return time.isZero() ? ""
                : java.math.BigDecimal.valueOf(time.toNanos(), 9).stripTrailingZeros().toPlainString();
    }
}
