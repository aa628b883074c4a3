package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** Processes that unfold to threads, as a heat map or a map of where they ran. Selecting them narrows every pane. */
public final class ThreadsCanvas extends BandCanvas {
    private static final int SLACK = 90;
    /** The processes start unfolded, busiest first, for as long as that makes no more rows than this. */
    private static final int MOST_UNFOLDED = 48;
    private static final int BIN_PIXELS = 2;
    private static final int LEAST_WAIT_PIXELS = 3;
    private static final int MOST_WAITS = 1500;
    private static final int MOST_ARROWS = 40;

    private final Pump states = new Pump(timeline, this, this::requestStates);
    private final Pump waits = new Pump(timeline, this, this::requestWaits);
    private final MapHeader header = new MapHeader(timeline);
    private final ThreadData data = new ThreadData();
    private final Map<Long, Boolean> isUnfolded = new HashMap<>();
    /** While a report is live its rows keep their order, however their times change. */
    private final Map<ThreadData.Subject, Integer> ranks = new HashMap<>();
    private String filter = "";

    ThreadsCanvas(Composite parent, Timeline timeline) {
        super(parent, timeline);
    }

    void setFilter(String text) {
        filter = text.toLowerCase(Locale.ROOT);
        if (timeline.isReady()) {
            arrange();
            scrolled();
        }
    }

    @Override
    void changed(Timeline.Change change) {
        switch (change) {
            case REPORT -> {
                arrange();
                states.restart();
                waits.restart();
            }
            case VIEW -> scrolled();
            case FOCUS -> states.pull();
            default -> repaint();
        }
    }

    @Override
    void scrolled() {
        states.pull();
        waits.pull();
    }

    private int[] numbersInView(boolean ofProcesses) {
        return visible(SLACK).stream().map(ThreadBand.class::cast).filter(band -> band.isProcess() == ofProcesses)
                .mapToInt(ThreadBand::number).toArray();
    }

    private void requestStates(Pump pump) {
        ThreadData.Order order = new ThreadData.Order(numbersInView(true), numbersInView(false), axis.bins(BIN_PIXELS),
                timeline.focus());
        pump.load(order::load, loaded -> {
            data.take(loaded);
            showLoaded();
        });
    }

    private void requestWaits(Pump pump) {
        int[] tids = numbersInView(false);
        Axis.Bins view = Axis.Bins.whole(axis.view());
        double leastPercent = 100.0 * LEAST_WAIT_PIXELS / axis.width();
        if (tids.length > 0) {
            pump.load(queries -> queries
                    .run(view.query(queries, View.WAITS, queries.selection().withThreads(tids).withSpans(null))
                            .minPercent(leastPercent).limit(MOST_WAITS)),
                    table -> {
                        data.setWaits(table);
                        repaint();
                    });
        }
    }

    private boolean matches(Row row) {
        return filter.isEmpty() || Stream.of("process", "thread", "pid", "tid")
                .anyMatch(column -> Formats.cell(row, column).toLowerCase(Locale.ROOT).contains(filter));
    }

    private List<Row> ranked(Table table, boolean areProcesses) {
        Function<Row, Integer> rank =
                row -> ranks.computeIfAbsent(new ThreadData.Subject(areProcesses, row.integer("id")),
                        subject -> ranks.size());
        table.forEach(rank::apply);
        return table.stream().sorted(Comparator.comparing(rank)).toList();
    }

    private void arrange() {
        Timeline.Facts facts = timeline.facts();
        if (!timeline.session().isLive()) {
            ranks.clear();
        }
        Map<Long, List<Row>> families = ranked(facts.threads(), false).stream()
                .collect(Collectors.groupingBy(thread -> thread.integer("process_id")));
        Selection selection = timeline.session().selection();
        Set<Integer> pids = Set.copyOf(selection.processes());
        Set<Integer> tids = Set.copyOf(selection.threads());
        Predicate<Row> isSelected =
                row -> pids.contains((int) row.integer("pid")) || tids.contains((int) row.integer("tid"));
        List<Band> rows = new ArrayList<>();
        for (Row process : ranked(facts.processes(), true)) {
            addProcess(process, families.getOrDefault(process.integer("id"), List.of()), isSelected, rows);
        }
        setBands(rows);
    }

    private void addProcess(Row process, List<Row> family, Predicate<Row> isSelected, List<Band> rows) {
        long id = process.integer("id");
        List<Row> shown = family.stream().filter(this::matches).toList();
        if (family.size() > 1 && !shown.isEmpty()) {
            boolean isOpen = !filter.isEmpty() || isUnfolded.computeIfAbsent(id,
                    any -> rows.isEmpty() || rows.size() + family.size() < MOST_UNFOLDED);
            rows.add(new ThreadBand(timeline, data, process, tidsOf(family), 0,
                    isOpen ? Band.Fold.OPEN : Band.Fold.CLOSED, family.stream().allMatch(isSelected), () -> {
                        isUnfolded.put(id, !isOpen);
                        arrange();
                        scrolled();
                    }));
            shown = isOpen ? shown : List.of();
        }
        for (Row thread : shown) {
            rows.add(new ThreadBand(timeline, data, thread, tidsOf(List.of(thread)), family.size() > 1 ? 1 : 0,
                    Band.Fold.NONE, isSelected.test(thread), () -> {}));
        }
    }

    private static List<Integer> tidsOf(List<Row> threads) {
        return threads.stream().map(thread -> (int) thread.integer("tid")).toList();
    }

    private void foldAll(boolean isOpen) {
        timeline.facts().processes().forEach(process -> isUnfolded.put(process.integer("id"), isOpen));
        arrange();
        scrolled();
    }

    /** Whole processes are selected as such, so that threads which they start later belong to it. */
    private void select(Set<Integer> tids) {
        Map<Boolean, Set<Integer>> pids = timeline.facts().threads().stream()
                .collect(Collectors.partitioningBy(thread -> tids.contains((int) thread.integer("tid")),
                        Collectors.mapping(thread -> (int) thread.integer("pid"), Collectors.toSet())));
        boolean areWhole = Collections.disjoint(pids.get(true), pids.get(false));
        int[] numbers = (areWhole ? pids.get(true) : tids).stream().mapToInt(Integer::intValue).sorted().toArray();
        Selection selection = timeline.session().selection();
        timeline.session().select(areWhole ? selection.withProcesses(numbers) : selection.withThreads(numbers));
    }

    private Set<Integer> selected() {
        Selection selection = timeline.session().selection();
        Set<Integer> pids = Set.copyOf(selection.processes());
        Set<Integer> tids = new HashSet<>(selection.threads());
        tids.addAll(tidsOf(timeline.facts().threads().stream()
                .filter(thread -> pids.contains((int) thread.integer("pid"))).toList()));
        return tids;
    }

    /** Choosing the only selected row again selects nothing, which is all. */
    private void choose(ThreadBand band, boolean keepsOthers) {
        Set<Integer> before = selected();
        Set<Integer> after = keepsOthers ? new HashSet<>(before) : new HashSet<>();
        if (keepsOthers ? before.containsAll(band.tids()) : before.equals(Set.copyOf(band.tids()))) {
            band.tids().forEach(after::remove);
        } else {
            after.addAll(band.tids());
        }
        select(after);
    }

    private void extend(int from, int to) {
        Set<Integer> tids = selected();
        bands().subList(Math.min(from, to), Math.max(from, to) + 1).stream()
                .filter(band -> band.fold() != Band.Fold.OPEN)
                .forEach(band -> tids.addAll(((ThreadBand) band).tids()));
        select(tids);
    }

    @Override
    Drag press(Event mouse) {
        if (mouse.y >= headerHeight()) {
            return super.press(mouse);
        }
        header.buttons(0).forEach((mode, box) -> {
            if (mouse.button == 1 && box.contains(mouse.x, mouse.y)) {
                header.choose(mode);
            }
        });
        return null;
    }

    @Override
    Drag pressHeading(Event mouse, int previous) {
        if ((mouse.stateMask & SWT.SHIFT) != 0 && previous >= 0) {
            extend(previous, cursor());
        } else if (mouse.count == 1) {
            choose((ThreadBand) bands().get(cursor()), (mouse.stateMask & SWT.MOD1) != 0);
        }
        return null;
    }

    @Override
    boolean key(Event key) {
        int modifiers = key.stateMask & SWT.MODIFIER_MASK;
        int direction = key.keyCode == SWT.ARROW_UP ? -1 : key.keyCode == SWT.ARROW_DOWN ? 1 : 0;
        if (key.keyCode == SWT.SPACE && current().isPresent()) {
            choose((ThreadBand) current().get(), modifiers == SWT.MOD1);
        } else if (direction != 0 && modifiers == SWT.SHIFT && current().isPresent()) {
            int previous = cursor();
            moveCursor(previous + direction);
            extend(previous, cursor());
        } else {
            return super.key(key);
        }
        return true;
    }

    /** With all unfolded, so that neither folding nor filtering moves the map. */
    int wantedHeight() {
        int rows = timeline.facts().threads().size() + timeline.facts().processes().size();
        return headerHeight() + (rows + 1) * ThreadBand.rowHeight();
    }

    void nextMode() {
        List<Layout.Mode> modes = header.modes();
        header.choose(modes.get((modes.indexOf(timeline.layout().mode) + 1) % modes.size()));
    }

    @Override
    void activate(Band band, Point point) {
        if (band.fold() != Band.Fold.NONE) {
            band.toggle();
        } else if (timeline.marker() != null) {
            ((ThreadBand) band).waitAt(point == null ? timeline.marker().middleNs() : axis.timeAt(point.x))
                    .ifPresent(wait -> CrossSection.showCode(timeline, wait));
        }
    }

    @Override
    int headerHeight() {
        return MapHeader.height();
    }

    @Override
    void paintLayer(Easel easel, Rectangle area) {
        header.paint(easel, new Rectangle(0, area.y, area.width, headerHeight()));
        super.paintLayer(easel, area);
        Map<Long, Integer> middles = new HashMap<>();
        for (int index = Math.max(0, indexAt(headerHeight())); index < bands().size()
                && topOf(index) < area.height; index++) {
            ThreadBand band = (ThreadBand) bands().get(index);
            if (!band.isProcess()) {
                middles.put(band.subject().id(), area.y + topOf(index) + band.height() / 2);
            }
        }
        List<Row> woken = data.waits().stream().filter(wait -> middles.containsKey(wait.integer("waker_id"))
                && middles.containsKey(wait.integer("id")) && axis.view().contains(Waits.spanOf(wait).toNs())).toList();
        easel.clip(plotOf(area));
        // A crowd of arrows would hide the map; they appear as the view is zoomed in.
        for (Row wait : woken.size() <= MOST_ARROWS ? woken : List.<Row>of()) {
            int from = middles.get(wait.integer("waker_id"));
            int to = middles.get(wait.integer("id"));
            easel.arrow(easel.text, axis.pixel(wait.real("woken") * 1e9) + 0.5, from,
                    axis.pixel(Waits.spanOf(wait).toNs()) + 0.5, to + Integer.signum(from - to) * 4);
        }
    }

    @Override
    String emptiness() {
        if (timeline.facts().seriesCalled("activity").isEmpty()) {
            return timeline.session().isLive() ? "" : Messages.get("threads.noSwitches");
        }
        return Messages.get("threads.noMatch");
    }

    @Override
    void fillMenu(IMenuManager menu) {
        for (Layout.Mode mode : header.modes()) {
            menu.add(ChartMenu.check(MapHeader.titleOf(mode), mode == timeline.layout().mode,
                    () -> header.choose(mode)));
        }
        menu.add(new Separator());
        if (!selected().isEmpty()) {
            menu.add(Actions.push(Messages.get("threads.selectAll"), null, () -> select(Set.of())));
        }
        menu.add(Actions.push(Messages.get("threads.unfoldAll"), null, () -> foldAll(true)));
        menu.add(Actions.push(Messages.get("threads.foldAll"), Icon.COLLAPSE, () -> foldAll(false)));
    }
}
