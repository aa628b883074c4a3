package org.pathline.ui.internal;

import java.util.Optional;

import org.eclipse.jface.action.IMenuListener;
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

/** Makes the labelled fields of a form of three columns, and tells when one of them changes. */
public final class Fields {
    private final Composite form;
    private final Runnable onChange;

    public Fields(Composite form, Runnable onChange) {
        this.form = form;
        this.onChange = onChange;
    }

    public static void layOut(Composite form) {
        GridLayoutFactory.swtDefaults().numColumns(3).margins(12, 12).spacing(8, 8).applyTo(form);
    }

    public Label label(String text) {
        Label label = new Label(form, SWT.NONE);
        label.setText(text);
        return label;
    }

    /** For a control of several lines. */
    public void topLabel(String text) {
        GridDataFactory.swtDefaults().align(SWT.BEGINNING, SWT.BEGINNING).indent(0, 4).applyTo(label(text));
    }

    public Text text(String label, String value, String hint) {
        label(label);
        Text text = new Text(form, SWT.BORDER);
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).span(2, 1).hint(360, SWT.DEFAULT)
                .applyTo(text);
        text.setText(value);
        text.setMessage(hint);
        text.addListener(SWT.Modify, event -> onChange.run());
        return text;
    }

    public Text lines(String label, int height) {
        topLabel(label);
        Text text = new Text(form, SWT.BORDER | SWT.MULTI | SWT.V_SCROLL);
        GridDataFactory.fillDefaults().grab(true, false).span(2, 1).hint(360, height).applyTo(text);
        text.addListener(SWT.Modify, event -> onChange.run());
        text.addListener(SWT.Traverse, event -> event.doit |= event.detail == SWT.TRAVERSE_TAB_NEXT);
        return text;
    }

    public Text path(String label, String value, boolean isFolder) {
        Text text = text(label, value, "");
        ((GridData) text.getLayoutData()).horizontalSpan = 1;
        button(form, Messages.get("dialog.browse"),
                () -> choosePath(form.getShell(), isFolder).ifPresent(text::setText));
        return text;
    }

    public Combo choice(String label, int style, String... items) {
        label(label);
        Combo combo = new Combo(form, style);
        GridDataFactory.fillDefaults().grab(true, false).span(2, 1).applyTo(combo);
        combo.setItems(items);
        combo.addListener(SWT.Modify, event -> onChange.run());
        return combo;
    }

    /** It stands below the fields, not below their labels. */
    public Button check(String text) {
        label("");
        Button button = new Button(form, SWT.CHECK);
        button.setText(text);
        GridDataFactory.fillDefaults().span(2, 1).applyTo(button);
        button.addListener(SWT.Selection, event -> onChange.run());
        return button;
    }

    public static Button button(Composite parent, String text, Runnable work) {
        Button button = new Button(parent, SWT.PUSH);
        button.setText(text);
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.BEGINNING).applyTo(button);
        button.addListener(SWT.Selection, event -> work.run());
        return button;
    }

    /** Its menu is filled each time it opens. */
    public static Button menuButton(Composite parent, String text, IMenuListener filler) {
        Button button = new Button(parent, SWT.PUSH);
        button.setText(text + " \u25be");
        GridDataFactory.fillDefaults().align(SWT.FILL, SWT.BEGINNING).applyTo(button);
        Actions.addMenu(button, filler);
        button.addListener(SWT.Selection, event -> {
            button.getMenu().setLocation(button.toDisplay(0, button.getSize().y));
            button.getMenu().setVisible(true);
        });
        return button;
    }

    /** A composite without margins, for controls that share one cell. */
    public static Composite group(Composite parent, int columns) {
        Composite group = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(columns).spacing(6, 6).applyTo(group);
        GridDataFactory.fillDefaults().applyTo(group);
        return group;
    }

    /** Hidden controls take no room. The caller lays their parent out. */
    public static void setShown(boolean isShown, Control... controls) {
        for (Control control : controls) {
            if (control.getLayoutData() == null) {
                control.setLayoutData(new GridData());
            }
            ((GridData) control.getLayoutData()).exclude = !isShown;
            control.setVisible(isShown);
        }
    }

    public static Optional<String> choosePath(Shell shell, boolean isFolder) {
        return Optional
                .ofNullable(isFolder ? new DirectoryDialog(shell).open() : new FileDialog(shell, SWT.OPEN).open());
    }
}
