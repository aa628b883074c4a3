package org.pathline.ui.internal.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Order;
import org.pathline.core.Query;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.Pane;
import org.pathline.ui.internal.report.Loader;

/** A grid of the differences in one cost, followed by the columns that say what each row is. */
final class CostTable {
    /** No column has this name, so the rows stay in the view's order: significant first, then larger. */
    private static final Order OWN_ORDER = new Order("", true);

    private final CompareEditor editor;
    private final String cost;
    private final List<Column> subject;
    private final Grid grid;
    private final Loader loader;
    private final double[] scale = new double[1];
    private Runnable reload = () -> {};

    CostTable(Composite parent, CompareEditor editor, String id, String cost, Column... subject) {
        this.editor = editor;
        this.cost = cost;
        this.subject = List.of(subject);
        grid = new Grid(parent, id, columns());
        grid.onSort(OWN_ORDER, () -> reload.run());
        grid.onActivate(editor::openSource);
        grid.onMenu(editor::fillMenu);
        loader = editor.runs().latest().loader(grid, grid::showError);
    }

    /** Where a line is now, or else where it was. */
    static Column line() {
        return Columns.location().characters(18).exports("file", "line", "line_before").text(row -> {
            String place = Formats.location(row, "file", "line");
            return row.hasValue("line") || !row.hasValue("line_before") ? place
                    : Messages.get("compare.lineGone", place, row.integer("line_before"));
        });
    }

    private List<Column> columns() {
        Differences differences = new Differences(editor.runs());
        List<Column> columns = new ArrayList<>(differences.columns(cost, scale));
        if (cost.equals("self")) {
            columns.add(differences.totalDifference());
        }
        columns.add(2, subject.get(0));
        columns.addAll(subject.subList(1, subject.size()));
        return columns;
    }

    Grid grid() {
        return grid;
    }

    void load(View view, UnaryOperator<Query> details, Consumer<Table> then) {
        reload = () -> load(view, details, then);
        Order order = grid.order();
        String filter = editor.filter();
        loader.load(editor.runs().work(view, query -> details.apply(query.filter(filter).order(order))), table -> {
            String judged = cost + new Differences(editor.runs()).judgedSuffix();
            scale[0] = table.stream().mapToDouble(row -> Math.abs(row.real(judged))).max().orElse(0);
            grid.setColumns(columns());
            grid.show(table,
                    filter.isEmpty() ? Messages.get("pane.noSamples") : Messages.get("pane.noMatch", filter));
            then.accept(table);
        });
    }

    void clear() {
        loader.cancel();
        grid.show(List.of(), "");
    }

    void openSource() {
        grid.selected().ifPresent(editor::openSource);
    }

    List<Choice> exports() {
        return List.of(Choice.table(new Pane.Export(grid.rows(), grid.exportedColumns())));
    }
}
