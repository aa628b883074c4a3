package org.pathline.ui.internal.compare;

import java.util.List;

import org.pathline.core.View;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.grid.Columns;

/** Every sampled line's difference. */
final class LinesPage extends Page {
    private final CostTable lines;

    LinesPage(CompareEditor editor) {
        super(editor);
        lines = new CostTable(this, editor, "compare-lines", "self", CostTable.line(), Columns.function());
    }

    @Override
    void load() {
        lines.load(View.LINES, query -> query, table -> lines.grid().select(0));
    }

    @Override
    List<Choice> exports() {
        return lines.exports();
    }

    @Override
    void openSource() {
        lines.openSource();
    }
}
