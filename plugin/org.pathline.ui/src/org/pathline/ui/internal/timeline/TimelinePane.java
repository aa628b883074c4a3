package org.pathline.ui.internal.timeline;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.panes.Pane;
import org.pathline.ui.internal.panes.PaneSite;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;

/** The first tab: the ruler, the charts and the threads on one time axis, beside the cross-section. */
public final class TimelinePane extends Pane {
    private static final int LEAST_CHART_PERCENT = 50;
    private static final int MOST_CHART_PERCENT = 72;

    private final List<TrackSource> sources;
    private final Notice notice = new Notice(this);
    private final LayoutFile file;
    private final Timeline timeline;
    private final Loader loader;
    private final Pump trackPump;
    private final Moves moves;
    private final ChartMenu chartMenu;
    private final Ruler ruler;
    private final ChartsCanvas charts;
    private final ThreadsCanvas threads;
    private final CrossSection crossSection;
    private final SashForm columns;
    private final Action resetCalipers;
    private final Action showCrossSection;
    private Span wanted;
    private String wantedSeries;
    private boolean isWaitingForLayout;
    private int[] division;

    public TimelinePane(Composite parent, PaneSite site, List<TrackSource> sources) {
        super(parent, site);
        this.sources = sources;
        Path report = session().path();
        file = LayoutFile.use(report.resolveSibling(report.getFileName() + LayoutFile.SUFFIX), this,
                this::layoutChanged);
        timeline = new Timeline(site, file, problem -> notice.show(problem, "", null));
        loader = session().loader(this, error -> notice.show(Errors.describe(error), "", null));
        trackPump = new Pump(timeline, this, this::requestTracks);
        moves = new Moves(timeline, new Bookmarks(timeline, this));
        chartMenu = new ChartMenu(timeline, this, this::add);

        columns = split(this, SWT.HORIZONTAL);
        Composite plots = new Composite(columns, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(plots);
        ruler = new Ruler(plots, timeline, moves.bookmarks());
        SashForm rows = split(plots, SWT.VERTICAL);
        charts = new ChartsCanvas(rows, timeline, chartMenu);
        threads = new ThreadsCanvas(rows, timeline);
        canvases().forEach(this::connect);
        rows.addListener(SWT.Resize, event -> divide());
        crossSection = createCrossSection();
        columns.setWeights(78, 22);

        addTool(tool(Messages.get("timeline.zoomIn"), Icon.ZOOM_IN, () -> moves.zoom(Moves.ZOOM_STEP)));
        addTool(tool(Messages.get("timeline.zoomOut"), Icon.ZOOM_OUT, () -> moves.zoom(1 / Moves.ZOOM_STEP)));
        addTool(tool(Messages.get("timeline.fit"), Icon.FIT, timeline.axis()::fit));
        resetCalipers = addTool(tool(Messages.get("timeline.reset"), Icon.CALIPERS, () -> timeline.setCalipers(null)));
        MenuManager popup = Actions.menu(this, chartMenu::fill);
        addTool(tool(Messages.get("timeline.charts"), Icon.ADD_CHART, () -> popup.getMenu().setVisible(true)));
        showCrossSection = Actions.toggle(Messages.get("timeline.crossSection"), null,
                isOn -> columns.setMaximizedControl(isOn ? null : plots));
        showCrossSection.setChecked(true);
        timeline.listen(this::changed);
    }

    private CrossSection createCrossSection() {
        SashForm side = split(columns, SWT.VERTICAL);
        Caption functions = section(side);
        Caption waits = section(side);
        waits.show(Messages.get("timeline.waits"), "");
        return new CrossSection(timeline, functions,
                grid(functions.getParent(), "cross-section", CrossSection.functionColumns()),
                grid(waits.getParent(), "waits", CrossSection.waitColumns()));
    }

    private Action tool(String text, Icon icon, Runnable work) {
        return Actions.push(text, icon, () -> {
            if (timeline.isReady()) {
                work.run();
            }
        });
    }

    private List<TimeCanvas> canvases() {
        return List.of(ruler, charts, threads);
    }

    private void connect(TimeCanvas canvas) {
        canvas.listen(SWT.KeyDown, key -> key.doit = !(canvas.key(key) || moves.key(key) || key(key)));
        Actions.addMenu(canvas, menu -> {
            if (timeline.isReady()) {
                canvas.fillMenu(menu);
                menu.add(new Separator());
                moves.fillMenu(menu, canvas.menuTimeNs(), canvas::copy);
                menu.add(resetCalipers);
                menu.add(new Separator());
                chartMenu.fill(menu);
                menu.add(showCrossSection);
            }
        });
    }

    private boolean key(Event key) {
        switch (Character.toLowerCase(key.character)) {
            case 'm' -> threads.nextMode();
            case 'e' -> chartMenu.create();
            case SWT.DEL -> moves.bookmarks().atMarker().ifPresent(moves.bookmarks()::remove);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void add(Chart chart) {
        charts.add(chart);
    }

    private void layoutChanged() {
        if (!file.problem().isEmpty()) {
            timeline.complain(file.problem());
        }
        if (isWaitingForLayout) {
            load();
        }
        timeline.tell(Timeline.Change.LAYOUT);
    }

    @Override
    protected void load() {
        isWaitingForLayout = file.layout() == null;
        if (!isWaitingForLayout) {
            loader.load(queries -> Map.entry(readFacts(queries), queries.run(View.INFO).get(0)), found -> {
                timeline.adopt(found.getKey(), Math.round(found.getValue().real("duration") * 1e9));
                Optional.ofNullable(wanted).ifPresent(this::revealTime);
                Optional.ofNullable(wantedSeries).ifPresent(this::revealSeries);
            });
        }
    }

    private static Timeline.Facts readFacts(Queries queries) throws PathlineException {
        Function<View, Query> ofAll = view -> queries.of(view).selection(queries.selection().widened());
        Table series = queries.run(ofAll.apply(View.SERIES));
        boolean hasSwitches = series.find(row -> row.text("series").equals("activity")).isPresent();
        Table threads = hasSwitches ? queries.run(ofAll.apply(View.THREAD_TIMES)) : Table.EMPTY;
        return new Timeline.Facts(series, queries.run(ofAll.apply(View.CORES)), queries.run(ofAll.apply(View.SNIPPETS)),
                hasSwitches ? queries.run(ofAll.apply(View.THREAD_TIMES).flag(Query.Flag.MERGE_THREADS, true))
                        : Table.EMPTY,
                threads, hasSwitches && queries.selection().isNarrowed() ? queries.run(View.THREAD_TIMES) : threads);
    }

    private void changed(Timeline.Change change) {
        if (change == Timeline.Change.REPORT) {
            resetCalipers.setEnabled(timeline.hasCalipers());
            trackPump.restart();
        } else if (change == Timeline.Change.VIEW) {
            trackPump.pull();
        }
        if (change == Timeline.Change.REPORT || change == Timeline.Change.LAYOUT) {
            divide();
        }
    }

    /** Until the user moves the sash, the threads get the room that they need, within bounds. */
    private void divide() {
        SashForm rows = (SashForm) charts.getParent();
        int height = rows.getSize().y;
        if (timeline.isReady() && height > 0 && (division == null || Arrays.equals(division, rows.getWeights()))) {
            int needed = session().isLive() ? height / 3 : threads.wantedHeight();
            int percent = Math.max(LEAST_CHART_PERCENT, Math.min(MOST_CHART_PERCENT, 100 - 100 * needed / height));
            rows.setWeights(percent, 100 - percent);
            division = rows.getWeights();
        }
    }

    private void requestTracks(Pump pump) {
        Span view = timeline.axis().view();
        int pixels = timeline.axis().width();
        pump.load(queries -> {
            List<Track> tracks = new ArrayList<>();
            for (TrackSource source : sources) {
                tracks.addAll(source.load(queries, view, pixels));
            }
            return tracks;
        }, timeline::setTracks);
    }

    @Override
    public void revealTime(Span span) {
        wanted = timeline.isReady() ? null : span;
        if (timeline.isReady()) {
            Axis axis = timeline.axis();
            if (span.lengthNs() > 0 && span.lengthNs() < axis.cellAt(0).lengthNs()) {
                axis.zoomTo(new Span(span.fromNs() - 5 * span.lengthNs(), span.toNs() + 5 * span.lengthNs()));
            }
            axis.reveal(span);
            timeline.setMarker(span.lengthNs() > 0 ? span : axis.cellAt(span.fromNs()));
        }
    }

    @Override
    public void revealSeries(String series) {
        wantedSeries = timeline.isReady() ? null : series;
        if (timeline.isReady()) {
            String name = timeline.facts().seriesCalled(series).map(row -> row.text("series")).orElse(series);
            charts.add(timeline.layout().charts.stream().filter(chart -> chart.expressions().contains(name)).findFirst()
                    .orElseGet(() -> Chart.of("", series, "")));
        }
    }

    @Override
    public boolean followsGrowth() {
        return true;
    }

    @Override
    protected void reveal() {
        // The Timeline is about a time, not a function.
    }

    @Override
    protected void refilter() {
        threads.setFilter(filter());
    }

    @Override
    public String filterHint() {
        return Messages.get("timeline.filter");
    }

    @Override
    public void acceptFilter() {
        threads.setFocus();
    }

    @Override
    public void openSource() {
        if (picked() == null) {
            pick(crossSection.hottest());
        }
        super.openSource();
    }

    @Override
    public Export export() {
        if (canvases().stream().noneMatch(Control::isFocusControl)) {
            return super.export();
        }
        List<Row> rows =
                threads.isFocusControl() && timeline.isReady() ? timeline.facts().selectedThreads() : charts.rows();
        return new Export(rows, threads.isFocusControl()
                ? List.of("process", "pid", "thread", "tid", "running", "waiting", "blocked")
                : List.of("series", "unit", "cpu", "time", "duration", "value", "mean", "minimum", "maximum",
                        "known_percent"));
    }

    @Override
    protected Control focusTarget() {
        return charts;
    }

    @Override
    public List<Choice> pictures() {
        return Choice.ofDrawing(pictureSize(), this::draw);
    }

    public Timeline timeline() {
        return timeline;
    }

    /** That of what {@link #draw} draws. */
    public Point pictureSize() {
        return new Point(ruler.getSize().x, canvases().stream().mapToInt(canvas -> canvas.getSize().y).sum());
    }

    /** The ruler, the charts and the threads as they are on the screen, without what follows the pointer. */
    public void draw(Pen pen) {
        int top = 0;
        for (TimeCanvas canvas : timeline.isReady() ? canvases() : List.<TimeCanvas>of()) {
            canvas.draw(new Easel(pen, new Palette()), top);
            top += canvas.getSize().y;
        }
    }
}
