package org.pathline.ui.internal.compare;

import java.util.List;

import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.grid.Columns;

/** Every function's difference, above those of the selected one's lines. */
final class FunctionsPage extends Page {
    private final CostTable functions;
    private final Caption caption;
    private final CostTable lines;
    private String selected = "";

    FunctionsPage(CompareEditor editor) {
        super(editor);
        SashForm form = new SashForm(this, SWT.VERTICAL | SWT.SMOOTH);
        form.setSashWidth(4);
        form.setLayoutData(new GridData(SWT.FILL, SWT.FILL, true, true));
        Palette.paintWith(Palette::line, form);
        functions = new CostTable(form, editor, "compare-functions", "self", Columns.function(),
                Columns.location().hidden(),
                Columns.image().hidden());
        functions.grid().onSelect(this::showLines);
        Composite below = new Composite(form, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(below);
        caption = new Caption(below, true);
        lines = new CostTable(below, editor, "compare-function-lines", "self", CostTable.line());
        form.setWeights(65, 35);
    }

    @Override
    void load() {
        caption.show(Messages.get("compare.lines"), "");
        lines.clear();
        functions.load(View.FUNCTIONS, query -> query, table -> functions.grid()
                .choose(Math.max(0, functions.grid().indexOf(row -> row.text("function").equals(selected)))));
    }

    private void showLines(Row function) {
        selected = function.text("function");
        caption.show(Messages.get("compare.lines"), Messages.get("functions.of", selected));
        lines.load(View.LINES, query -> query.filter("").function((int) function.integer("function_id")), table -> {});
    }

    private CostTable focused() {
        return lines.grid().isFocusControl() ? lines : functions;
    }

    @Override
    List<Choice> exports() {
        return focused().exports();
    }

    @Override
    void openSource() {
        focused().openSource();
    }
}
