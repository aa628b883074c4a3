package org.pathline.ui.internal.timeline;

import java.util.List;
import java.util.Optional;

import org.eclipse.swt.custom.SashForm;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Session;

/** Beside the plots: the functions that were sampled under the marker, and where threads were blocked there. */
final class CrossSection {
    private static final long RECENT_NS = 2_000_000_000L;
    private static final int MOST_WAITS = 200;

    private final Timeline timeline;
    private final Caption caption;
    private final Grid functions;
    private final Grid waits;
    private final SashForm sections;
    private final Pump functionPump;
    private final Pump waitPump;

    /** The sections are the grids' parents. */
    CrossSection(Timeline timeline, Caption caption, Grid functions, Grid waits) {
        this.timeline = timeline;
        this.caption = caption;
        this.functions = functions;
        this.waits = waits;
        sections = (SashForm) functions.getParent().getParent();
        sections.setMaximizedControl(functions.getParent());
        functionPump = new Pump(timeline, functions, this::requestFunctions);
        waitPump = new Pump(timeline, waits, this::requestWaits);
        functions.onActivate(row -> showCode(timeline, row));
        waits.onActivate(row -> showCode(timeline, row));
        timeline.listen(change -> {
            if (change == Timeline.Change.REPORT) {
                functionPump.restart();
                waitPump.restart();
            } else if (change == Timeline.Change.FOCUS) {
                functionPump.pull();
                waitPump.pull();
            }
        });
    }

    static Column[] functionColumns() {
        return new Column[]{Columns.selfShare().characters(10), Columns.function().characters(10),
                Columns.self().hidden(),
                Columns.location().hidden(), Columns.image().hidden()};
    }

    static Column[] waitColumns() {
        java.util.function.Function<Row, String> tip = row -> Waits
                .describe(new Card(row.text("thread"), ""), row, false).spoken().replace(Formats.DOT, "\n");
        return new Column[]{
                new Column("duration", Messages.get("timeline.for"), 6).right()
                        .text(row -> Units.duration(row.real("duration") * 1e9)).tip(tip),
                new Column("thread", Messages.get("timeline.thread"), 7).stretch(1).tip(tip),
                new Column("function", Messages.get("timeline.place"), 8).stretch(2).tip(tip),
                new Column("call", Messages.get("timeline.call"), 14).hidden(),
                new Column("waker", Messages.get("timeline.waker"), 10).hidden()};
    }

    /** Of a function's row, or of a wait's. Where a thread waited has only samples of leaving the core. */
    static void showCode(Timeline timeline, Row row) {
        Session session = timeline.session();
        FunctionRef function = session.functionOf(row);
        if (function == null) {
            return;
        }
        if (row.has("call") && timeline.facts().seriesCalled("samples:off-cpu").isPresent()) {
            session.select(session.selection().withSource("off-cpu"));
        }
        timeline.site().navigate(PaneKind.CODE, function);
    }

    private void requestFunctions(Pump pump) {
        boolean isRecent = timeline.session().isLive() && timeline.marker() == null && !timeline.hasCalipers();
        long endNs = timeline.axis().durationNs();
        Span range = isRecent ? new Span(Math.max(0, endNs - RECENT_NS), endNs) : timeline.focus();
        // The session's own selection is in the cache already, and its open end takes the very last sample.
        boolean isSessions = !isRecent && range.equals(timeline.calipers()) && !timeline.isDraggingCalipers();
        String title = isRecent ? Messages.get("timeline.now")
                : timeline.marker() != null ? Messages.get("timeline.atMarker") : Messages.get("timeline.top");
        pump.load(queries -> queries.run(queries.of(View.FUNCTIONS).flag(Query.Flag.NO_INSTANCES, true)
                .selection(
                        isSessions ? queries.selection() : queries.selection().withRange(range.fromNs(), range.toNs())))
                .stream().filter(row -> row.integer("self") > 0).toList(), rows -> {
                    long count = rows.stream().mapToLong(row -> row.integer("self")).sum();
                    caption.show(title, count == 1 ? Messages.get("timeline.oneSample")
                            : Messages.get("format.samples", Formats.count(count)));
                    show(functions, rows, Messages.get("timeline.noSamples"));
                });
    }

    private void requestWaits(Pump pump) {
        if (timeline.marker() == null || timeline.facts().seriesCalled("samples:off-cpu").isEmpty()) {
            sections.setMaximizedControl(functions.getParent());
            return;
        }
        Axis.Bins marker = Axis.Bins.whole(timeline.marker());
        pump.load(queries -> queries.run(marker.query(queries, View.WAITS, queries.selection()).limit(MOST_WAITS)),
                rows -> {
                    show(waits, rows, Messages.get("timeline.noWaits"));
                    sections.setMaximizedControl(null);
                });
    }

    /** Keeps the selected function. */
    private static void show(Grid grid, List<Row> rows, String whenEmpty) {
        Optional<String> selected = grid.selected().map(row -> row.text("function"));
        grid.show(rows, whenEmpty);
        selected.map(name -> grid.indexOf(row -> row.text("function").equals(name))).filter(index -> index >= 0)
                .ifPresent(grid::select);
    }

    /** The costliest function, or null. */
    FunctionRef hottest() {
        return functions.rows().stream().findFirst().map(timeline.session()::functionOf).orElse(null);
    }
}
