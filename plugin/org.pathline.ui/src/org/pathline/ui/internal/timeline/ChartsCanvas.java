package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** The tracks and the charts, which can be unfolded, dragged into order and resized. */
public final class ChartsCanvas extends BandCanvas {
    private static final int CURVE_PIXELS = 2;
    private static final int BAR_PIXELS = 7;
    private static final int SLACK = 150;
    private static final int MOST_TRACK_LANES = 12;
    private static final int RESIZE_STEP = 16;

    private final Pump pump = new Pump(timeline, this, this::request);
    private final Map<Chart, ChartData> loaded = new HashMap<>();
    private final Set<String> foldedTracks = new HashSet<>();
    /** A track keeps the most room that it has needed, so that panning does not shake the rows. */
    private final Map<String, Integer> trackLanes = new HashMap<>();
    private final Set<String> tracksWithPictures = new HashSet<>();
    private final ChartMenu menu;

    ChartsCanvas(Composite parent, Timeline timeline, ChartMenu menu) {
        super(parent, timeline);
        this.menu = menu;
    }

    @Override
    void changed(Timeline.Change change) {
        if (change != Timeline.Change.VIEW && change != Timeline.Change.FOCUS) {
            arrange();
        }
        if (change == Timeline.Change.REPORT) {
            pump.restart();
        } else {
            pump.pull();
        }
    }

    @Override
    void scrolled() {
        pump.pull();
    }

    private List<Chart> chartsIn(List<Band> some) {
        return some.stream().filter(ChartBand.class::isInstance).map(band -> ((ChartBand) band).chart()).distinct()
                .toList();
    }

    /** Single events make only noise in narrow bins. */
    private boolean isCoarse(Chart chart) {
        String text = String.join(" ", chart.expressions());
        return chart.style == Chart.Style.BAR || timeline.facts().series().stream()
                .anyMatch(series -> series.text("class").equals("incident") && text.contains(series.text("series")));
    }

    private void request(Pump loader) {
        List<ChartData.Order> orders = chartsIn(visible(SLACK)).stream()
                .map(chart -> new ChartData.Order(chart, chart.series, chart.lanes,
                        axis.bins(isCoarse(chart) ? BAR_PIXELS : CURVE_PIXELS), timeline.focus(),
                        timeline.facts(), timeline.clusters()))
                .toList();
        loader.load(queries -> {
            Map<Chart, ChartData> found = new HashMap<>();
            for (ChartData.Order order : orders) {
                found.put(order.chart(), order.load(queries));
            }
            return found;
        }, found -> {
            loaded.putAll(found);
            loaded.keySet().retainAll(new HashSet<>(timeline.layout().charts));
            arrange();
            showLoaded();
        });
    }

    private void arrange() {
        List<Band> rows = new ArrayList<>();
        addTracks(rows);
        timeline.layout().charts.stream().filter(chart -> !chart.isHidden).forEach(chart -> addChart(chart, rows));
        setBands(rows);
    }

    private void addTracks(List<Band> rows) {
        List<Track> tracks = timeline.tracks(Track.Kind.ROW);
        Map<String, Integer> seen = new HashMap<>();
        int hiddenBelow = Integer.MAX_VALUE;
        for (int index = 0; index < tracks.size(); index++) {
            Track track = tracks.get(index);
            String name = track.depth() + " " + track.title();
            String key = seen.merge(name, 1, Integer::sum) + " " + name;
            if (track.depth() > hiddenBelow) {
                continue;
            }
            boolean isParent = index + 1 < tracks.size() && tracks.get(index + 1).depth() > track.depth();
            hiddenBelow = foldedTracks.contains(key) ? track.depth() : Integer.MAX_VALUE;
            int lanes = track.items().stream().mapToInt(item -> item.lane() + 1).reduce(1, Math::max);
            if (track.items().stream().anyMatch(item -> item.picture() != null)) {
                tracksWithPictures.add(key);
            }
            rows.add(new TrackBand(timeline, track, key,
                    trackLanes.merge(key, Math.min(lanes, MOST_TRACK_LANES), Math::max),
                    tracksWithPictures.contains(key),
                    !isParent ? Band.Fold.NONE : foldedTracks.contains(key) ? Band.Fold.CLOSED : Band.Fold.OPEN, () -> {
                        if (!foldedTracks.remove(key)) {
                            foldedTracks.add(key);
                        }
                        changed(Timeline.Change.TRACKS);
                    }));
        }
    }

    private void addChart(Chart chart, List<Band> rows) {
        ChartData data = loaded.get(chart);
        rows.add(new ChartBand(timeline, chart, data, ChartData.Lane.WHOLE, chart.label(), chart.height,
                scaleOf(chart, data, Chart.Lanes.NONE)));
        if (data == null || !data.hasCores() || chart.lanes == Chart.Lanes.NONE) {
            return;
        }
        Map<Integer, String> lanes = new LinkedHashMap<>();
        if (chart.lanes == Chart.Lanes.CLUSTERS) {
            timeline.clusters().forEach(cluster -> lanes.put(cluster.number(), cluster.title()));
        } else {
            List<Integer> chosen = timeline.session().selection().cores();
            timeline.facts().cores().stream()
                    .filter(core -> chosen.isEmpty() || chosen.contains((int) core.integer("cpu")))
                    .forEach(core -> lanes.put((int) core.integer("cpu"),
                            Formats.join(Messages.get("scope.core", core.integer("cpu")),
                                    Formats.cell(core, "design"))));
        }
        int height = lanes.size() <= 8 ? Math.max(24, chart.height * 2 / 5)
                : Math.max(4, chart.height * 4 / Math.min(lanes.size(), 64));
        Supplier<Scale> scale = scaleOf(chart, data, chart.lanes);
        lanes.forEach((number, title) -> rows
                .add(new ChartBand(timeline, chart, data, new ChartData.Lane(chart.lanes, number), title, height,
                        scale)));
    }

    /** The lanes share one, so that they can be compared. It is worked out when it is first needed. */
    private static Supplier<Scale> scaleOf(Chart chart, ChartData data, Chart.Lanes kind) {
        AtomicReference<Scale> known = new AtomicReference<>();
        return () -> known.updateAndGet(scale -> scale != null ? scale
                : Scale.of(chart, data.curves().entrySet().stream().filter(entry -> entry.getKey().kind() == kind)
                        .map(Map.Entry::getValue).toList(), data.units().get(0).ofMean()));
    }

    @Override
    void paintLayer(Easel easel, Rectangle area) {
        super.paintLayer(easel, area);
        Map<Long, Rectangle> boxes = new HashMap<>();
        Map<Track.Item, Rectangle> dependents = new LinkedHashMap<>();
        for (int index = 0; index < bands().size() && bands().get(index) instanceof TrackBand band; index++) {
            for (Track.Item item : band.track().items()) {
                Rectangle box = band.boxOf(item, area.y + topOf(index));
                boxes.put(item.id(), box);
                if (!item.after().isEmpty() && box.width > GRIP) {
                    dependents.put(item, box);
                }
            }
        }
        easel.clip(plotOf(area));
        dependents.forEach((item, to) -> item.after().stream().map(boxes::get).filter(Objects::nonNull)
                .forEach(from -> easel
                        .arrow(easel.text, from.x + from.width - 2, from.y + from.height / 2.0, to.x + 1,
                                to.y + to.height / 2.0)));
    }

    @Override
    String emptiness() {
        return Messages.get("chart.none");
    }

    /** The bins that are drawn. */
    List<Row> rows() {
        return visible(0).stream().filter(ChartBand.class::isInstance).map(ChartBand.class::cast)
                .filter(band -> band.data() != null).flatMap(band -> band.data().curvesOf(band.lane()).stream())
                .flatMap(curve -> curve.rows().stream()).toList();
    }

    private Optional<ChartBand> chartAt(int index) {
        return index >= 0 && index < bands().size() && bands().get(index) instanceof ChartBand band ? Optional.of(band)
                : Optional.empty();
    }

    /** The chart whose lower edge is there. */
    private Optional<Chart> edgeAt(int x, int y) {
        int index = indexAt(y - GRIP);
        return chartAt(index).filter(band -> band.isWhole() && x < axis.left() && y >= topOf(index + 1) - GRIP + 1)
                .map(ChartBand::chart);
    }

    @Override
    int cursorAt(int x, int y) {
        int usual = super.cursorAt(x, y);
        return edgeAt(x, y).isPresent() ? SWT.CURSOR_SIZENS : usual;
    }

    @Override
    Drag press(Event mouse) {
        Chart chart = edgeAt(mouse.x, mouse.y).orElse(null);
        if (chart == null || mouse.button != 1) {
            return super.press(mouse);
        }
        int offset = chart.height - mouse.y;
        return editing(moved -> chart.resize(offset + moved.y));
    }

    @Override
    Drag pressHeading(Event mouse, int previous) {
        return chartAt(cursor()).map(ChartBand::chart).map(chart -> editing(moved -> {
            int index = indexAt(moved.y);
            // Only past the other's middle, or two of different heights would swap back and forth.
            chartAt(index).filter(other -> other.isWhole() && other.chart() != chart
                    && moved.y < topOf(index) + other.height() / 2 == index < cursor())
                    .ifPresent(other -> timeline.layout().move(chart, other.chart()));
        })).orElse(null);
    }

    /** Shows each step, and keeps the last. */
    private Drag editing(Consumer<Event> step) {
        return new Drag() {
            @Override
            public void move(Event mouse) {
                step.accept(mouse);
                arrange();
            }

            @Override
            public void release(boolean wasDragged) {
                if (wasDragged) {
                    timeline.save();
                }
            }
        };
    }

    private void shift(Chart chart, int places) {
        List<Chart> shown = chartsIn(bands());
        int place = shown.indexOf(chart) + places;
        if (place >= 0 && place < shown.size()) {
            timeline.layout().move(chart, shown.get(place));
            timeline.save();
            moveCursor(cursor());
        }
    }

    /** Adds a chart below that with the cursor, and goes to it. */
    void add(Chart chart) {
        Layout layout = timeline.layout();
        if (!layout.charts.contains(chart)) {
            layout.add(chart, chartAt(cursor()).map(band -> layout.charts.indexOf(band.chart()) + 1)
                    .orElse(Math.min(1, layout.charts.size())));
        }
        chart.isHidden = false;
        timeline.save();
        moveCursor(bands().stream().map(Band::key).toList().indexOf(List.of(chart, ChartData.Lane.WHOLE)));
        setFocus();
    }

    @Override
    void activate(Band band, Point point) {
        if (band instanceof TrackBand track) {
            (point == null ? track.marked() : track.itemAt(point.x, point.y)).ifPresent(item -> {
                if (item.span().lengthNs() > 0) {
                    timeline.setMarker(item.span());
                }
                Optional.ofNullable(item.onOpen()).ifPresent(action -> action.accept(timeline.site()));
            });
        } else if (point == null) {
            menu.edit(((ChartBand) band).chart());
        }
    }

    @Override
    boolean key(Event key) {
        Chart chart = chartAt(cursor()).map(ChartBand::chart).orElse(null);
        int direction = key.keyCode == SWT.ARROW_UP ? -1 : key.keyCode == SWT.ARROW_DOWN ? 1 : 0;
        int modifiers = key.stateMask & SWT.MODIFIER_MASK;
        if (chart != null && direction != 0 && modifiers == SWT.MOD1) {
            shift(chart, direction);
        } else if (chart != null && direction != 0 && modifiers == SWT.SHIFT) {
            chart.resize(chart.height + direction * RESIZE_STEP);
            timeline.save();
        } else if (chart != null && key.keyCode == SWT.DEL) {
            chart.isHidden = true;
            timeline.save();
        } else {
            return super.key(key);
        }
        return true;
    }

    @Override
    void fillMenu(IMenuManager entries) {
        chartAt(cursor()).ifPresent(
                band -> menu.fillFor(entries, band.chart(), band.data() != null && band.data().hasCores()));
    }
}
