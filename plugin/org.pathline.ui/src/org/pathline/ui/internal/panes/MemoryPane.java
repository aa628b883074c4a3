package org.pathline.ui.internal.panes;

import java.util.List;

import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Order;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.View;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.spe.Measure;
import org.pathline.ui.internal.spe.OperationColumns;

/** The data cache lines that SPE saw most, above the instructions and threads that touch the selected one. */
final class MemoryPane extends Pane {
    private final Grid lines;
    private final Grid accesses;
    private final Caption caption;
    private final Loader lineLoader;
    private final Loader accessLoader;
    /** The rows on the screen are of another selection, so their node ids mean nothing. */
    private boolean isOutdated;

    MemoryPane(Composite parent, PaneSite site) {
        super(parent, site);
        SashForm rows = split(this, SWT.VERTICAL);
        lines = grid(rows, "memory", samples(), share(), address(),
                name("variables", Messages.get("memory.variables")), sharing(), count("loads").hidden(),
                count("stores"),
                count("l1d_miss"), count("from_peer").hidden(), latency(), count("threads"), count("writers").hidden(),
                count("instructions").hidden(),
                Columns.function(Messages.get("memory.function")).characters(14).stretch(2),
                new Column("process", Messages.get("memory.process"), 10).muted().exports("process", "pid")
                        .text(row -> (Formats.cell(row, "process") + " " + Formats.cell(row, "pid")).strip()));
        lines.onSort(new Order("samples_percent", true), this::load);
        lines.onSelect(this::loadAccesses);
        lineLoader = loader(lines);

        caption = section(rows);
        accesses = grid(caption.getParent(), "memory-accesses", samples(), share().hidden(),
                new Column("offset", Messages.get("memory.offset"), 4).right().help(Messages.get("memory.offset.help")),
                name("variable", Messages.get("memory.variable")), sharing(), count("loads").hidden(), count("stores"),
                count("l1d_miss"), count("from_peer").hidden(), latency(),
                new Column("thread", Messages.get("memory.thread"), 14).exports("thread", "tid")
                        .text(row -> Formats.cell(row, "thread") + " " + Formats.cell(row, "tid")),
                new Column("instruction", Messages.get("memory.instruction"), 8).right().muted(),
                Columns.function().characters(14).stretch(2), Columns.location(), Columns.image().hidden());
        accesses.onSort(new Order("samples_percent", true), () -> lines.selected().ifPresent(this::loadAccesses));
        accessLoader = loader(accesses);
        rows.setWeights(60, 40);
    }

    private static Column samples() {
        return Columns.count("samples", Messages.get("column.samples")).help(Messages.get("memory.samples.help"));
    }

    private static Column share() {
        return Columns.share("samples", Messages.get("column.share"), Palette::hot);
    }

    private static Column address() {
        return new Column("address", Messages.get("memory.line"), 16).muted().help(Messages.get("memory.line.help"));
    }

    private static Column name(String name, String title) {
        return new Column(name, title, 12).stretch(3).help(Messages.get("memory.variables.help"))
                .tip(row -> Formats.cell(row, name));
    }

    private static Column count(String name) {
        return Columns.count(name, Messages.get("memory." + name)).help(Messages.get("memory." + name + ".help"));
    }

    private static Column latency() {
        return OperationColumns.mean("total_latency_mean", Messages.get("spe.total_latency_mean"));
    }

    private static Column sharing() {
        return new Column("sharing", Messages.get("memory.sharing"), 13).help(Messages.get("memory.sharing.help"))
                .text(row -> sharingOf(row, "")).tip(row -> sharingOf(row, ".help")).painter(cell -> {
                    boolean isFalse = cell.row().text("sharing").equals("false");
                    if (isFalse) {
                        cell.icon(Icon.WARNING);
                    }
                    cell.text(isFalse ? cell.palette().text() : cell.palette().muted());
                });
    }

    private static String sharingOf(Row row, String suffix) {
        return row.hasValue("sharing") ? Messages.get("memory.sharing." + row.text("sharing") + suffix) : "";
    }

    /** Only SPE has data addresses, so it is shown whichever data source is chosen. */
    private static Query query(Queries queries, View view) {
        Selection selection = queries.selection();
        return queries.of(view)
                .selection(Measure.of(selection).isPresent() ? selection : selection.withSource(Measure.SOURCE));
    }

    @Override
    protected void load() {
        Order order = lines.order();
        String filter = filter();
        long address = lines.selected().map(row -> row.integer("address")).orElse(0L);
        isOutdated = true;
        accessLoader.cancel();
        lineLoader.load(queries -> queries.run(query(queries, View.MEMORY).filter(filter).order(order)), table -> {
            isOutdated = false;
            lines.show(table, filter.isEmpty() ? Messages.get("memory.empty") : Messages.get("memory.noMatch", filter));
            if (table.isEmpty()) {
                caption.show(Messages.get("memory.accesses"), "");
                accesses.show(List.of(), "");
            } else {
                lines.choose(Math.max(0, lines.indexOf(row -> row.integer("address") == address)));
            }
        });
    }

    @Override
    protected void reveal() {
        int index = lines.indexOf(session().rowsOf(function()));
        if (index >= 0) {
            lines.choose(index);
        }
    }

    private void loadAccesses(Row line) {
        setFunction(session().functionOf(line));
        if (isOutdated) {
            return;
        }
        Order order = accesses.order();
        accessLoader.load(
                queries -> queries.run(query(queries, View.MEMORY_ACCESSES).node(line.integer("node")).order(order)),
                table -> {
                    caption.show(Messages.get("memory.accesses"),
                            Formats.join(Messages.get("memory.accesses.of", Formats.cell(line, "address")),
                                    sharingOf(line, ".help")));
                    accesses.show(table, "");
                });
    }

    @Override
    public void openSource() {
        Row access = accesses.selected().filter(row -> accesses.isFocusControl())
                .or(() -> accesses.rows().stream().findFirst()).filter(row -> row.hasValue("line")).orElse(null);
        if (access == null) {
            super.openSource();
        } else {
            site().sources().open(access.text("file"), (int) access.integer("line"),
                    () -> site().navigate(PaneKind.CODE, session().functionOf(access)));
        }
    }

    @Override
    public String filterHint() {
        return Messages.get("memory.filter");
    }
}
