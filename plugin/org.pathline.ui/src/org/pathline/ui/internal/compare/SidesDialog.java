package org.pathline.ui.internal.compare;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.ScrolledComposite;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** Puts each of several runs before or after the change. The older half starts out before it. */
final class SidesDialog extends FormDialog {
    private static final int TALLEST = 360;

    private final List<Path> runs;
    private final Map<Path, Button> isBefore = new LinkedHashMap<>();

    SidesDialog(Shell parent, List<Path> oldestFirst) {
        super(parent, Messages.get("compare.sides"), Messages.get("compare.sides.message"));
        runs = oldestFirst;
    }

    @Override
    protected void createForm(Composite form) {
        ScrolledComposite scroller = new ScrolledComposite(form, SWT.V_SCROLL);
        Composite list = new Composite(scroller, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(2).spacing(24, 2).applyTo(list);
        for (Path run : runs) {
            new Label(list, SWT.NONE).setText(Formats.withoutMnemonics(Formats.printable(Catalog.stem(run))));
            Composite pair = new Composite(list, SWT.NONE);
            GridLayoutFactory.fillDefaults().numColumns(2).applyTo(pair);
            boolean isOld = isBefore.size() < (runs.size() + 1) / 2;
            isBefore.put(run, radio(pair, Messages.get("compare.before"), isOld));
            radio(pair, Messages.get("compare.after"), !isOld);
        }
        list.pack();
        scroller.setContent(list);
        GridDataFactory.fillDefaults().grab(true, true).span(3, 1)
                .hint(SWT.DEFAULT, Math.min(list.getSize().y, TALLEST)).applyTo(scroller);
    }

    private Button radio(Composite parent, String text, boolean isSelected) {
        Button button = new Button(parent, SWT.RADIO);
        button.setText(text);
        button.setSelection(isSelected);
        button.addListener(SWT.Selection, event -> check());
        return button;
    }

    private List<Path> side(boolean before) {
        return isBefore.keySet().stream().filter(run -> isBefore.get(run).getSelection() == before).toList();
    }

    @Override
    protected String problem() {
        return side(true).isEmpty() || side(false).isEmpty() ? Messages.get("compare.sides.empty") : null;
    }

    @Override
    protected void okPressed() {
        List<Path> before = side(true);
        List<Path> after = side(false);
        super.okPressed();
        Comparisons.open(before, after);
    }
}
