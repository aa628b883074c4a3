package org.pathline.ui.internal.panes;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.Order;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.grid.Cell;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.Loader;

/** How deep each thread's stack got, the frames of that path, and every function's frame size. */
final class StackPane extends Pane {
    private final Grid threads;
    private final Grid path;
    private final Grid frames;
    private final Caption pathCaption;
    private final Loader threadLoader;
    private final Loader pathLoader;
    private final Loader frameLoader;

    StackPane(Composite parent, PaneSite site) {
        super(parent, site);
        SashForm rows = split(this, SWT.VERTICAL);
        threads = grid(rows, "thread-stacks",
                new Column("thread", Messages.get("stack.thread"), 18).stretch(1).exports("thread", "tid")
                        .painter(cell -> {
                            cell.icon(Icon.THREAD);
                            cell.text(cell.palette().text());
                            cell.append("  " + Formats.cell(cell.row(), "tid"), cell.palette().muted());
                        }),
                new Column("process", Messages.get("stack.process"), 14).muted(),
                withBar(Columns.stack(Messages.get("stack.deepest")).stretch(3), () -> threadRows(), Palette::accent),
                new Column("measured_bytes", Messages.get("stack.measured"), 8).right()
                        .help(Messages.get("stack.measured.help")),
                Columns.count("frames", Messages.get("stack.frames")),
                new Column("largest_function", Messages.get("stack.largest"), 18).stretch(1)
                        .exports("largest_function", "largest_bytes")
                        .tip(row -> Formats.cell(row, "largest_function"))
                        .painter(cell -> cell.name(cell.palette().text(),
                                Formats.cell(cell.row(), "largest_bytes"))));
        threads.onSort(new Order("stack_bytes", true), this::loadThreads);
        threads.onSelect(this::loadPath);
        threads.onActivate(row -> session().select(session().selection().withThreads((int) row.integer("tid"))));
        threadLoader = loader(threads);

        SashForm below = split(rows, SWT.HORIZONTAL);
        pathCaption = section(below);
        path = grid(pathCaption.getParent(), "deepest-path",
                new Column("stack_bytes", Messages.get("column.stack"), 7).right().muted(),
                withBar(Columns.frame(), () -> pathRows(), Palette::hot), Columns.function(),
                Columns.location().hidden());
        pathLoader = loader(path);
        Caption frameCaption = section(below);
        frameCaption.show(Messages.get("stack.sizes"), Messages.get("stack.sizes.of"));
        frames = grid(frameCaption.getParent(), "stack", withBar(Columns.frame(), () -> frameRows(), Palette::hot),
                Columns.codeSize(), Columns.function(), Columns.location(), Columns.image().hidden(),
                new Column("frame_origin", Messages.get("stack.origin"), 10).muted().hidden(),
                Columns.totalShare().hidden());
        frames.onSort(new Order("frame_bytes", true), this::refilter);
        frames.onSelect(row -> setFunction(session().functionOf(row)));
        frameLoader = loader(frames);
        below.setWeights(42, 58);
        rows.setWeights(30, 70);
    }

    private List<Row> threadRows() {
        return threads.rows();
    }

    private List<Row> pathRows() {
        return path.rows();
    }

    private List<Row> frameRows() {
        return frames.rows();
    }

    /** The longest bar is that of the largest value among the rows. */
    private static Column withBar(Column column, Supplier<List<Row>> rows, Function<Palette, Color> color) {
        return column.left().characters(14).painter(new Column.Painter() {
            private List<Row> measured;
            private double largest;

            @Override
            public void paint(Cell cell) {
                if (measured != rows.get()) {
                    measured = rows.get();
                    largest = measured.stream().mapToDouble(row -> row.real(column.name())).max().orElse(0);
                }
                cell.bar(Messages.get("format.atLeast", Formats.count((long) largest)),
                        cell.row().real(column.name()) / Math.max(1, largest),
                        color.apply(cell.palette()));
            }
        });
    }

    @Override
    protected void load() {
        loadThreads();
        refilter();
    }

    @Override
    protected void refilter() {
        Order order = frames.order();
        String filter = filter();
        frameLoader.load(queries -> queries.run(queries.of(View.STACK).filter(filter).order(order)), table -> {
            frames.show(table, nothingFound());
            reveal();
        });
    }

    @Override
    protected void reveal() {
        frames.select(frames.indexOf(session().rowsOf(function())));
    }

    @Override
    protected Control focusTarget() {
        return frames;
    }

    private void loadThreads() {
        Order order = threads.order();
        threadLoader.load(queries -> queries.run(queries.of(View.THREAD_STACKS).order(order)), table -> {
            threads.show(table, Messages.get("pane.noSamples"));
            pathCaption.show(Messages.get("stack.deepest"), "");
            path.show(List.of(), "");
            threads.choose(0);
        });
    }

    private void loadPath(Row thread) {
        int tid = (int) thread.integer("tid");
        pathLoader.load(
                queries -> queries.run(queries.of(View.DEEPEST_PATHS).selection(queries.selection().withThreads(tid))),
                table -> {
                    pathCaption.show(Messages.get("stack.deepest"),
                            Messages.get("functions.of", thread.text("thread")));
                    path.show(table, "");
                });
    }
}
