package org.pathline.ui.internal.panes;

import java.util.List;
import java.util.Locale;

import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Order;
import org.pathline.core.View;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Loader;

/** Every sampled function, above the callers and callees of the selected one. */
final class FunctionsPane extends Pane {
    private final Grid functions;
    private final Loader loader;
    private final List<Neighbours> neighbours;

    FunctionsPane(Composite parent, PaneSite site) {
        super(parent, site);
        SashForm rows = split(this, SWT.VERTICAL);
        functions = grid(rows, "functions", Columns.self(),
                Columns.weight("self", Messages.get("column.selfWeight"), session()::weighsTime), Columns.selfShare(),
                Columns.total(),
                Columns.weight("total", Messages.get("column.totalWeight"), session()::weighsTime),
                Columns.totalShare(),
                Columns.function(), Columns.location(), Columns.image(),
                Columns.count("instances", Messages.get("column.instances"))
                        .help(Messages.get("column.instances.help")),
                Columns.frame(), Columns.codeSize());
        functions.onSort(new Order("self_percent", true), () -> {
            setFunction(null);
            load();
        });
        functions.onSelect(row -> {
            setFunction(session().functionOf(row));
            loadNeighbours();
        });
        loader = loader(functions);
        SashForm below = split(rows, SWT.HORIZONTAL);
        neighbours = List.of(
                new Neighbours(below, View.CALLERS, Messages.get("functions.callers"),
                        Messages.get("functions.noCallers")),
                new Neighbours(below, View.CALLEES, Messages.get("functions.callees"),
                        Messages.get("functions.noCallees")));
        rows.setWeights(70, 30);
    }

    @Override
    protected void load() {
        Order order = functions.order();
        String filter = filter();
        loader.load(queries -> queries.run(queries.of(View.FUNCTIONS).filter(filter).order(order)), table -> {
            functions.show(table, nothingFound());
            reveal();
        });
    }

    @Override
    protected void reveal() {
        if (functions.rows().isEmpty()) {
            neighbours.forEach(Neighbours::clear);
        } else {
            functions.choose(Math.max(0, functions.indexOf(session().rowsOf(function()))));
        }
    }

    private void loadNeighbours() {
        neighbours.forEach(Neighbours::load);
    }

    /** The callers or the callees. */
    private final class Neighbours {
        private final View view;
        private final String title;
        private final String whenEmpty;
        private final Caption caption;
        private final Grid grid;
        private final Loader neighbourLoader;

        Neighbours(Composite parent, View view, String title, String whenEmpty) {
            this.view = view;
            this.title = title;
            this.whenEmpty = whenEmpty;
            caption = section(parent);
            grid = grid(caption.getParent(), view.name().toLowerCase(Locale.ROOT),
                    Columns.count("samples", Messages.get("column.samples")),
                    Columns.percent("function_percent", Messages.get("column.share"), Palette::accent)
                            .help(Messages.get("functions.share.help"))
                            .tip(row -> Messages.get("functions.share.tip", Formats.cost(row, "samples"))),
                    Columns.function(),
                    Columns.location().hidden(),
                    Columns.image().hidden());
            grid.onSort(new Order("function_percent", true), this::load);
            grid.onActivate(row -> site().navigate(PaneKind.FUNCTIONS, session().functionOf(row)));
            neighbourLoader = loader(grid);
            clear();
        }

        void clear() {
            neighbourLoader.cancel();
            caption.show(title, "");
            grid.show(List.of(), "");
        }

        void load() {
            FunctionRef of = function();
            Order order = grid.order();
            if (of == null) {
                clear();
                return;
            }
            neighbourLoader.load(queries -> queries.run(queries.of(view).function(queries.idOf(of)).order(order)),
                    table -> {
                        caption.show(title, Messages.get("functions.of", of.name()));
                        grid.show(table, whenEmpty);
                    });
        }
    }
}
