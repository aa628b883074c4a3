package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.panes.PaneSite;
import org.pathline.ui.internal.report.Session;

/** What the parts of one Timeline share: the axis, the marker, the calipers, the layout and the report's facts. */
public final class Timeline {
    /** What the listeners hear of. */
    enum Change {
        /** The report or the session's selection; every query under way is void. */
        REPORT,
        VIEW,
        /** The marker or the calipers. */
        FOCUS,
        LAYOUT,
        TRACKS,
        POINTER
    }

    /** Only the last obeys the selection. It and the two before it are "thread-times", or without switches empty. */
    record Facts(Table series, Table cores, Table snippets, Table processes, Table threads, Table selectedThreads) {
        Optional<Row> seriesCalled(String expression) {
            return series
                    .find(row -> expression.equals(row.text("series")) || expression.equals(row.text("reference")));
        }
    }

    /** Cores that are charted together. */
    record Cluster(int number, String title, int[] cores) {
    }

    private final PaneSite site;
    private final Axis axis = new Axis(() -> tell(Change.VIEW));
    private final List<Consumer<Change>> listeners = new ArrayList<>();
    private final LayoutFile file;
    private final Consumer<String> onProblem;
    private Facts facts;
    private List<Cluster> clusters = List.of();
    private List<Track> tracks = List.of();
    private Span marker;
    private Span draggedCalipers;
    private int pointerX = -1;
    private boolean isSettling;

    Timeline(PaneSite site, LayoutFile file, Consumer<String> onProblem) {
        this.site = site;
        this.file = file;
        this.onProblem = onProblem;
    }

    void listen(Consumer<Change> listener) {
        listeners.add(listener);
    }

    void tell(Change change) {
        if (isReady() && !isSettling) {
            listeners.forEach(listener -> listener.accept(change));
        }
    }

    boolean isReady() {
        return facts != null;
    }

    /** The layout must have been read. */
    void adopt(Facts newFacts, long durationNs) {
        facts = newFacts;
        clusters = facts.cores().stream().filter(core -> core.hasValue("cluster"))
                .collect(Collectors.groupingBy(core -> core.integer("cluster"), TreeMap::new, Collectors.toList()))
                .values().stream().map(Timeline::clusterOf).toList();
        layout().cover(facts.series(), facts.snippets());
        isSettling = true;
        axis.setDuration(durationNs, session().isLive());
        isSettling = false;
        tell(Change.REPORT);
    }

    private static Cluster clusterOf(List<Row> cores) {
        int number = (int) cores.get(0).integer("cluster");
        String design = Formats.cell(cores.get(0), "design");
        return new Cluster(number,
                (design.isEmpty() ? Messages.get("timeline.cluster", number) : design) + " \u00d7" + cores.size(),
                cores.stream().mapToInt(core -> (int) core.integer("cpu")).toArray());
    }

    void complain(String problem) {
        onProblem.accept(problem);
    }

    public PaneSite site() {
        return site;
    }

    Session session() {
        return site.session();
    }

    public Axis axis() {
        return axis;
    }

    Facts facts() {
        return facts;
    }

    List<Cluster> clusters() {
        return clusters;
    }

    Layout layout() {
        return file.layout();
    }

    /** Keeps a change to the layout, and shows it. */
    void save() {
        file.save();
    }

    List<Track> tracks(Track.Kind kind) {
        return tracks.stream().filter(track -> track.kind() == kind).toList();
    }

    List<Track.Item> items(Track.Kind kind) {
        return tracks(kind).stream().flatMap(track -> track.items().stream()).toList();
    }

    void setTracks(List<Track> value) {
        if (!tracks.isEmpty() || !value.isEmpty()) {
            tracks = value;
            tell(Change.TRACKS);
        }
    }

    /** The cross-section marker, or null. */
    public Span marker() {
        return marker;
    }

    void setMarker(Span value) {
        if (!Objects.equals(value, marker)) {
            marker = value;
            if (value != null) {
                axis.stopFollowing();
            }
            tell(Change.FOCUS);
        }
    }

    /** They are the session's range, except while they are dragged. */
    public Span calipers() {
        Selection selection = session().selection();
        long toNs = selection.toNs() == 0 ? Math.max(axis.durationNs(), selection.fromNs() + 1) : selection.toNs();
        return draggedCalipers != null ? draggedCalipers : new Span(selection.fromNs(), toNs);
    }

    boolean hasCalipers() {
        return draggedCalipers != null || session().selection().hasRange();
    }

    boolean isDraggingCalipers() {
        return draggedCalipers != null;
    }

    void dragCalipers(Span span) {
        draggedCalipers = span;
        axis.stopFollowing();
        tell(Change.FOCUS);
    }

    /** Null, like an empty span, resets them. */
    void setCalipers(Span span) {
        boolean isReset = span == null || span.lengthNs() <= 0;
        draggedCalipers = null;
        session().select(session().selection().withRange(isReset ? 0 : span.fromNs(),
                isReset || span.toNs() >= axis.durationNs() ? 0 : span.toNs()));
        tell(Change.POINTER);
    }

    /** What the figures beside the charts and threads are about. */
    Span focus() {
        return marker != null ? marker : calipers();
    }

    /** Where the pointer is over any plot, or -1. */
    int pointerX() {
        return pointerX;
    }

    void point(int x) {
        pointerX = x;
        tell(Change.POINTER);
    }
}
