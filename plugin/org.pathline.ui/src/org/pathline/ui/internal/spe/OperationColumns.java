package org.pathline.ui.internal.spe;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.jface.action.Separator;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.Session;

/** Gives a grid SPE's columns whenever its rows have them, and lets its header menu choose the heat. */
public final class OperationColumns implements Grid.Extension {
    private static final String ALL = "operations";
    /** The others have no room for them. */
    private static final Set<Object> WIDE_GRIDS = Set.of("functions", "call-paths", "flat", "source", "instructions");
    /** They go before the first of these. */
    private static final Set<String> SUBJECTS = Set.of("function", "line", "address");
    /** Without stacks these say little, and the room is needed. */
    private static final Set<String> LEFT_OUT = Set.of("instances", "frame_bytes", "code_bytes", "stack_bytes",
            "process_percent", "self_weight", "total_weight");
    private static final Set<String> SHOWN_AT_FIRST = Set.of("total_latency_mean", "total_latency_histogram",
            "l1d_miss", "l1d_miss_percent", "mispredicted");
    private static final Set<Measure> WITH_RATIO =
            Set.of(Measure.L1D_MISS, Measure.LLC_MISS, Measure.TLB_MISS, Measure.MISPREDICTED);

    private final Session session;

    private OperationColumns(Session session) {
        this.session = session;
    }

    public static void offerTo(Grid grid, Session session) {
        if (WIDE_GRIDS.contains(grid.getData("id"))) {
            grid.extend(new OperationColumns(session));
        }
    }

    public static boolean areIn(List<Row> rows) {
        return !rows.isEmpty() && rows.get(0).has(ALL);
    }

    @Override
    public List<Column> adapt(List<Column> own, List<Row> rows) {
        if (!areIn(rows)) {
            return own;
        }
        // A tree's figures are totals. In code, a total shows what an inlined call costs.
        Set<String> otherCosts = rows.get(0).has("depth") ? Set.of("self", "self_percent")
                : rows.get(0).has("heat") ? Set.of("self") : Set.of("total", "total_percent");
        List<Column> columns = new ArrayList<>();
        boolean hasAdded = false;
        for (Column column : own) {
            if (!hasAdded && SUBJECTS.contains(column.name())) {
                columns.addAll(all());
                hasAdded = true;
            }
            if (!LEFT_OUT.contains(column.name()) && !otherCosts.contains(column.name())) {
                columns.add(column);
            }
        }
        return columns;
    }

    private static List<Column> all() {
        List<Column> columns = new ArrayList<>();
        for (Measure measure : Measure.values()) {
            List<Column> family = familyOf(measure);
            family.forEach(column -> column.group(measure.group().title()));
            columns.addAll(family);
        }
        columns.add(count(ALL, Messages.get("spe.operations")).help(Messages.get("spe.operations.help"))
                .group(Measure.Group.KINDS.title()));
        columns.stream().filter(column -> !SHOWN_AT_FIRST.contains(column.name())).forEach(Column::hidden);
        return columns;
    }

    private static List<Column> familyOf(Measure measure) {
        String name = measure.column();
        List<Column> family = new ArrayList<>(List.of(count(name, measure.title()).help(measure.help())));
        if (WITH_RATIO.contains(measure)) {
            family.add(new Column(name + "_percent", Messages.get("spe." + name + "_percent"), 5).right()
                    .help(Messages.get("spe." + name + "_percent.help"))
                    .painter(cell -> cell.text(
                            cell.row().integer(name) == 0 ? cell.palette().muted() : cell.palette().text())));
        }
        if (measure.group() == Measure.Group.LATENCY) {
            Column mean = mean(name + "_mean", Messages.get("spe." + name + "_mean"));
            family.add(mean);
            family.add(Histogram.column(name + "_histogram", Messages.get("spe." + name + "_histogram")).sortsAs(mean));
        }
        return family;
    }

    /** A mean latency. */
    public static Column mean(String name, String title) {
        return new Column(name, title, 5).right().help(Messages.get("spe.mean.help"))
                .text(row -> row.hasValue(name) ? String.format("%,.1f", row.real(name)) : "");
    }

    /** Zeros are left out, so that what happened stands out. */
    private static Column count(String name, String title) {
        return new Column(name, title, 4).right().text(row -> row.integer(name) > 0 ? Formats.cell(row, name) : "");
    }

    @Override
    public void fillHeaderMenu(IMenuManager menu, Grid grid) {
        if (!areIn(grid.rows())) {
            return;
        }
        MenuManager heat = new MenuManager(Messages.get("spe.heat.menu"));
        heat.add(choice(Messages.get("spe.operations"), Optional.empty()));
        grid.visibleColumns().stream().flatMap(column -> Measure.behind(column.name()).stream()).distinct()
                .forEach(measure -> heat.add(choice(measure.title(), Optional.of(measure))));
        menu.add(heat);
        menu.add(new Separator());
    }

    private Action choice(String title, Optional<Measure> measure) {
        Action action = new Action(title, IAction.AS_RADIO_BUTTON) {
            @Override
            public void run() {
                if (isChecked()) {
                    session.select(
                            session.selection().withSource(measure.map(Measure::source).orElse(Measure.SOURCE)));
                }
            }
        };
        action.setChecked(Measure.of(session.selection()).equals(measure));
        return action;
    }
}
