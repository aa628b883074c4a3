package org.pathline.ui.internal.compare;

import java.util.List;

import org.pathline.core.Order;
import org.pathline.core.View;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.Pane;
import org.pathline.ui.internal.report.Loader;

/** Each counter's sum, or its mean if it is a level. */
final class CountersPage extends Page {
    private final Grid grid;
    private final Loader loader;

    CountersPage(CompareEditor editor) {
        super(editor);
        grid = new Grid(this, "compare-counters", List.of(
                Differences.verdict("verdict").characters(14).help(Messages.get("compare.counters.help")),
                new Column("counter", Messages.get("compare.column.counter"), 20).stretch(1),
                figure("before", Messages.get("compare.before")), figure("after", Messages.get("compare.after")),
                figure("difference", Messages.get("compare.column.difference"))
                        .text(row -> row.hasValue("difference") ? Differences.signed(row.real("difference"),
                                Differences.rounded(Math.abs(row.real("difference")))) : ""),
                new Column("unit", Messages.get("compare.column.unit"), 8).muted(),
                figure("change_percent", Messages.get("compare.column.change"))
                        .text(row -> Differences.change(row, "change_percent")),
                new Column("title", Messages.get("compare.column.title"), 24).stretch(3).muted()));
        grid.onSort(new Order("counter", false), this::load);
        grid.onMenu(editor::fillMenu);
        loader = editor.runs().latest().loader(grid, grid::showError);
    }

    private static Column figure(String name, String title) {
        return new Column(name, title, 9).right()
                .text(row -> row.hasValue(name) ? Differences.rounded(row.real(name)) : "");
    }

    @Override
    void load() {
        Order order = grid.order();
        String filter = editor().filter();
        loader.load(editor().runs().work(View.COUNTERS, query -> query.filter(filter).order(order)), table -> grid
                .show(table,
                        filter.isEmpty() ? Messages.get("compare.noCounters") : Messages.get("pane.noMatch", filter)));
    }

    @Override
    List<Choice> exports() {
        return List.of(Choice.table(new Pane.Export(grid.rows(), grid.exportedColumns())));
    }

    @Override
    void openSource() {
        // A counter has none.
    }
}
