package org.pathline.ui.internal.timeline;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.View;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.timeline.Pen.Face;

/** The top of the Timeline: the whole capture in small, the bookmarks, and the scale with the calipers. */
public final class Ruler extends TimeCanvas {
    private static final int OVERVIEW_HEIGHT = 20;
    private static final int HANDLE_WIDTH = 9;
    private static final int LONGEST_FLAG = 170;

    private final Pump pump = new Pump(timeline, this, this::request);
    private final Bookmarks bookmarks;
    private Curve overview;

    /** A bookmark as it is drawn. One of the last two is null. */
    private record Flag(long timeNs, String title, Layout.Bookmark own, Track.Item given) {
    }

    Ruler(Composite parent, Timeline timeline, Bookmarks bookmarks) {
        super(parent, timeline);
        this.bookmarks = bookmarks;
        setLayoutData(new GridData(SWT.FILL, SWT.TOP, true, false));
        addListener(SWT.Resize, event -> axis.place(
                Math.min(getSize().x / 3, Lettering.width("0".repeat(26), Face.PLAIN)), getSize().x));
        listen(SWT.MouseDoubleClick, mouse -> flagAt(mouse.x, mouse.y).ifPresent(flag -> {
            if (flag.own() != null) {
                bookmarks.edit(flag.own());
            } else if (flag.given().onOpen() != null) {
                flag.given().onOpen().accept(timeline.site());
            }
        }));
    }

    private static int rowHeight() {
        return Lettering.height(Face.SMALL) + 4;
    }

    private static int scaleTop() {
        return OVERVIEW_HEIGHT + rowHeight();
    }

    @Override
    public Point computeSize(int widthHint, int heightHint, boolean changed) {
        return new Point(Math.max(1, widthHint), scaleTop() + rowHeight() + 3);
    }

    @Override
    void changed(Timeline.Change change) {
        if (change == Timeline.Change.REPORT) {
            pump.restart();
        }
    }

    private void request(Pump loader) {
        int count = (int) Math.min(400, axis.durationNs());
        Axis.Bins bins = new Axis.Bins(0, (axis.durationNs() + count - 1) / count, count);
        List<String> series = timeline.facts().series().stream().limit(1).map(row -> row.text("series")).toList();
        if (!series.isEmpty()) {
            loader.load(queries -> Curve.of(bins,
                    queries.run(bins.query(queries, View.TIMELINE, queries.selection().widened()).series(series))),
                    curve -> {
                        overview = curve;
                        showLoaded();
                    });
        }
    }

    @Override
    Rectangle plotOf(Rectangle area) {
        return new Rectangle(axis.left(), area.y + scaleTop(), axis.width(), area.height - scaleTop());
    }

    private long wholeNs() {
        return Math.max(axis.durationNs(), axis.view().toNs());
    }

    private double overviewX(double timeNs) {
        return axis.left() + timeNs / wholeNs() * axis.width();
    }

    @Override
    void paintLayer(Easel easel, Rectangle area) {
        int bottom = area.y + area.height;
        easel.pen.ink(easel.band).box(area);
        easel.pen.ink(easel.line).box(0, area.y, area.width, 1);
        easel.pen.box(0, bottom - 1, area.width, 1);
        paintOverview(easel, new Rectangle(axis.left(), area.y + 4, axis.width(), OVERVIEW_HEIGHT - 5));
        Axis.Bins ticks = axis.ticks();
        easel.clip(plotOf(area));
        for (int tick = 0; tick < ticks.count(); tick++) {
            easel.pen.ink(easel.muted, 0.7).box(axis.pixel(ticks.start(tick)), bottom - rowHeight(), 1, rowHeight());
            for (int part = 1; part < 5; part++) {
                easel.pen.box(axis.pixel(ticks.start(tick) + ticks.binNs() * part / 5.0), bottom - 4, 1, 3);
            }
            easel.label(Units.time(ticks.start(tick), ticks.binNs()), Face.SMALL, easel.muted,
                    new Rectangle(axis.pixel(ticks.start(tick)) + 5, bottom - rowHeight() - 3, 200, rowHeight()),
                    SWT.LEFT);
        }
    }

    private void paintOverview(Easel easel, Rectangle strip) {
        easel.pen.ink(easel.text, 0.05).roundBox(strip, 3);
        double[] means = overview == null ? new double[0] : overview.means();
        double highest = Arrays.stream(means).filter(mean -> mean > 0).max().orElse(1);
        DoubleStream.Builder outline = DoubleStream.builder().add(strip.x).add(strip.y + strip.height);
        for (int bin = 0; bin <= means.length && overview != null; bin++) {
            double share = bin < means.length && means[bin] > 0 ? means[bin] / highest : 0;
            outline.add(overviewX(Math.min(axis.durationNs(), overview.bins().start(bin))))
                    .add(strip.y + strip.height - share * (strip.height - 2));
        }
        easel.pen.ink(easel.muted, 0.38).polygon(outline.build().toArray());
        Span view = axis.view();
        if (view.lengthNs() < axis.durationNs()) {
            int from = Math.min(strip.x + strip.width - 4, (int) overviewX(view.fromNs()));
            int to = Math.max(from + 4, (int) overviewX(view.toNs()));
            easel.pen.ink(easel.accent, 0.2).box(from, strip.y, to - from, strip.height);
            easel.pen.ink(easel.accent).line(1, from + 0.5, strip.y + 0.5, to - 0.5, strip.y + 0.5, to - 0.5,
                    strip.y + strip.height - 0.5, from + 0.5, strip.y + strip.height - 0.5, from + 0.5, strip.y);
        }
    }

    private List<Flag> flags() {
        return Stream.concat(
                timeline.layout().bookmarks.stream().map(own -> new Flag(own.timeNs(), own.title(), own, null)),
                timeline.items(Track.Kind.BOOKMARKS).stream()
                        .map(item -> new Flag(item.span().fromNs(), item.label(), null, item)))
                .filter(flag -> flag.timeNs() >= axis.view().fromNs() && flag.timeNs() <= axis.view().toNs())
                .sorted(Comparator.comparingLong(Flag::timeNs)).toList();
    }

    /** Each reaches no further than the next. */
    private Map<Flag, Rectangle> placeFlags(int top) {
        Map<Flag, Rectangle> places = new LinkedHashMap<>();
        List<Flag> flags = flags();
        for (int index = 0; index < flags.size(); index++) {
            Flag flag = flags.get(index);
            int x = axis.pixel(flag.timeNs());
            int end = index + 1 < flags.size() ? axis.pixel(flags.get(index + 1).timeNs()) - 1 : getSize().x;
            int wanted = end - x < 20 ? 20 : Lettering.width(Formats.printable(flag.title()), Face.SMALL) + 12;
            places.put(flag, new Rectangle(x, top + OVERVIEW_HEIGHT + 2,
                    Math.max(3, Math.min(Math.min(LONGEST_FLAG, wanted), end - x)), rowHeight() - 3));
        }
        return places;
    }

    private Optional<Flag> flagAt(int x, int y) {
        return placeFlags(0).entrySet().stream().filter(place -> place.getValue().contains(x, y)).map(Map.Entry::getKey)
                .findFirst();
    }

    /** Of the left caliper, or the right. */
    public Rectangle handle(boolean isLeft) {
        Span span = timeline.calipers();
        return new Rectangle(isLeft ? axis.pixel(span.fromNs()) - HANDLE_WIDTH + 1 : axis.pixel(span.toNs()) - 1,
                scaleTop() + 2, HANDLE_WIDTH, rowHeight());
    }

    @Override
    void paintMarks(Easel easel, Rectangle area) {
        Rectangle scale = plotOf(area);
        easel.clip(new Rectangle(scale.x - HANDLE_WIDTH, area.y, area.width, area.height));
        if (timeline.hasCalipers()) {
            Span span = timeline.calipers();
            easel.pen.ink(easel.accent, 0.2).box(axis.box(span, scale.y + 2, scale.height - 2));
            easel.pen.ink(easel.accent).box((int) overviewX(span.fromNs()), area.y + OVERVIEW_HEIGHT - 2,
                    Math.max(2, (int) (overviewX(span.toNs()) - overviewX(span.fromNs()))), 2);
        }
        placeFlags(area.y).forEach((flag, box) -> {
            Color color = flag.own() != null ? easel.hue(flag.own().hue()) : easel.hue(flag.given().color(), 3);
            Color fill = easel.palette.tint(color, 0.36);
            easel.pen.ink(fill).roundBox(box, 3);
            easel.pen.ink(color).box(box.x, box.y, 2, box.height);
            easel.pen.box(box.x, box.y, 1, area.y + area.height - box.y);
            easel.label(Formats.printable(flag.title()), Face.SMALL, easel.palette.textOn(fill),
                    new Rectangle(box.x + 6, box.y, box.width - 8, box.height), SWT.LEFT);
        });
        if (timeline.marker() != null) {
            Rectangle box = axis.box(timeline.marker(), scale.y + scale.height - 4, 4);
            double middle = box.x + box.width / 2.0;
            easel.pen.ink(easel.text, box.width > 0 ? 0.85 : 0).box(box);
            easel.pen.polygon(middle - 5, box.y - 6, middle + 5, box.y - 6, middle, box.y);
        }
        for (Rectangle handle : List.of(handle(true), handle(false))) {
            handle.y += area.y;
            easel.pen.ink(easel.accent).roundBox(handle, 3);
            easel.pen.ink(easel.surface).box(handle.x + 3, handle.y + 5, 1, handle.height - 10);
            easel.pen.box(handle.x + 5, handle.y + 5, 1, handle.height - 10);
        }
        easel.clip(null);
        paintReadout(easel, area);
    }

    private void paintReadout(Easel easel, Rectangle area) {
        int width = axis.left() - 10 - HANDLE_WIDTH - 4;
        int step = (area.height - 6) / 3;
        Span range = timeline.calipers();
        Rectangle room = new Rectangle(10, area.y + 3, width, step);
        easel.take(timeline.hasCalipers() ? Messages.get("timeline.calipers") : Messages.get("timeline.whole"),
                Face.SMALL, timeline.hasCalipers() ? easel.accent : easel.muted, room, SWT.LEFT);
        easel.take(timeline.hasCalipers() ? Units.duration(range.lengthNs()) : "", Face.SMALL, easel.muted, room,
                SWT.RIGHT);
        easel.label(timeline.hasCalipers() ? Units.range(range) : Units.duration(range.lengthNs()), Face.BOLD,
                easel.text,
                new Rectangle(10, room.y + step, width, step), SWT.LEFT);
        easel.label(remark(), Face.SMALL, easel.muted, new Rectangle(10, room.y + 2 * step, width, step), SWT.LEFT);
        if (isFocusControl()) {
            easel.pen.ink(easel.accent).box(0, area.y, 3, area.height);
        }
    }

    private String remark() {
        if (timeline.marker() != null) {
            return Messages.get("timeline.marker", Units.range(timeline.marker()));
        }
        if (timeline.session().isLive()) {
            return axis.isFollowing() ? Messages.get("timeline.following") : Messages.get("timeline.notFollowing");
        }
        return timeline.hasCalipers() ? "" : Messages.get("timeline.hint");
    }

    private boolean isOnHandle(boolean isLeft, int x, int y) {
        Rectangle handle = handle(isLeft);
        return y >= scaleTop() && x >= handle.x - (isLeft ? 2 : 1) && x < handle.x + handle.width + (isLeft ? 1 : 2);
    }

    private boolean isBetweenCalipers(int x, int y) {
        return y >= scaleTop() && timeline.hasCalipers() && timeline.calipers().contains(axis.timeAt(x));
    }

    @Override
    Drag press(Event mouse) {
        Span span = timeline.calipers();
        if (mouse.button != 1 || mouse.x < axis.left() - HANDLE_WIDTH) {
            return null;
        }
        if (mouse.y < OVERVIEW_HEIGHT) {
            return dragView(mouse);
        }
        for (boolean isLeft : List.of(true, false)) {
            if (isOnHandle(isLeft, mouse.x, mouse.y)) {
                int offset = axis.pixel(isLeft ? span.fromNs() : span.toNs()) - mouse.x;
                return moveCalipers(
                        x -> Span.between(isLeft ? span.toNs() : span.fromNs(), axis.roundTimeAt(x + offset)));
            }
        }
        long startNs = axis.roundTimeAt(mouse.x);
        if (!isBetweenCalipers(mouse.x, mouse.y)) {
            return stretchCalipers(startNs);
        }
        return moveCalipers(x -> {
            long fromNs = Math.max(0,
                    Math.min(axis.durationNs() - span.lengthNs(), span.fromNs() + axis.roundTimeAt(x) - startNs));
            return new Span(fromNs, fromNs + span.lengthNs());
        });
    }

    private Drag dragView(Event mouse) {
        double nsPerPixel = (double) wholeNs() / axis.width();
        long pressedNs = (long) ((mouse.x - axis.left()) * nsPerPixel);
        Span view = axis.view();
        long gripNs = view.contains(pressedNs) ? pressedNs - view.fromNs() : view.lengthNs() / 2;
        Drag drag = moved -> axis.scrollTo((moved.x - axis.left()) * nsPerPixel - gripNs);
        drag.move(mouse);
        return drag;
    }

    @Override
    int cursorAt(int x, int y) {
        Optional<Flag> flag = flagAt(x, y);
        showTip(flag.map(found -> found.given() != null ? TrackBand.cardOf(found.given()).spoken()
                : Formats.join(Formats.printable(found.title()), Units.time(found.timeNs(), axis.nsPerPixel())))
                .orElse(""));
        if (isOnHandle(true, x, y) || isOnHandle(false, x, y)) {
            return SWT.CURSOR_SIZEWE;
        }
        boolean isGrabbed = x >= axis.left() && (y < OVERVIEW_HEIGHT || isBetweenCalipers(x, y));
        return isGrabbed || flag.isPresent() ? SWT.CURSOR_HAND : SWT.CURSOR_ARROW;
    }

    @Override
    Card cardAt(Point point) {
        return null;
    }

    @Override
    void fillMenu(IMenuManager menu) {
        Point pointer = toControl(getDisplay().getCursorLocation());
        flagAt(pointer.x, pointer.y).map(Flag::own).or(bookmarks::atMarker)
                .ifPresent(own -> bookmarks.fillMenu(menu, own));
    }

    @Override
    public String spoken() {
        if (!timeline.isReady()) {
            return "";
        }
        return Formats.join(timeline.hasCalipers() ? Messages.get("timeline.calipers") : Messages.get("timeline.whole"),
                Units.range(timeline.calipers()), remark(),
                flags().stream().map(Flag::title).limit(10).collect(Collectors.joining(", ")));
    }
}
