package org.pathline.ui.internal.timeline;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.timeline.Pen.Face;

/**
 * A process or a thread in the map. Running fills the row, waiting for a core is a low bar, and being blocked a thin
 * line, so that the three differ without colour.
 *
 * @param row its row of the view "thread-times"
 * @param tids its own, or those of its threads
 */
record ThreadBand(Timeline timeline, ThreadData data, Row row, List<Integer> tids, int depth, Fold fold,
        boolean isSelected, Runnable onToggle) implements Band {
    private static final int LEVELS = 16;
    private static final int LEAST_LABELLED = 40;
    /** A stretch that lies more in gaps may be no wait at all: a debugger held it, or its end was lost. */
    private static final int LEAST_KNOWN_PERCENT = 90;
    private static final int HIDDEN = -1;

    static Color heat(Easel easel, double share) {
        Color color = Palette.blend(easel.palette.warm(), easel.palette.hot(), share * share);
        return easel.palette.tint(color, (easel.isDark ? 0.66 : 0.5) * (1 - share) + 0.95 * share);
    }

    static Color waiting(Easel easel) {
        return easel.palette.tint(easel.accent, 0.85);
    }

    static Color blocked(Easel easel) {
        return easel.palette.tint(easel.text, 0.27);
    }

    boolean isProcess() {
        return !row.hasValue("tid");
    }

    ThreadData.Subject subject() {
        return new ThreadData.Subject(isProcess(), row.integer("id"));
    }

    @Override
    public Object key() {
        return subject();
    }

    @Override
    public String title() {
        return Formats.cell(row, isProcess() ? "process" : "thread");
    }

    int number() {
        return (int) row.integer(isProcess() ? "pid" : "tid");
    }

    @Override
    public int height() {
        return rowHeight();
    }

    static int rowHeight() {
        return Lettering.height(Face.PLAIN) + 5;
    }

    @Override
    public void toggle() {
        onToggle.run();
    }

    @Override
    public void paintHeading(Easel easel, Rectangle room) {
        double running = data.timesOf(subject()).map(times -> times.real("running")).orElse(0.0);
        easel.take(running > 0 ? Units.duration(running * 1e9) : "", Face.SMALL, easel.text, room, SWT.RIGHT);
        easel.take(title(), depth == 0 ? Face.BOLD : Face.PLAIN, easel.text, room, SWT.LEFT);
        String number = Integer.toString(number());
        if (Lettering.width(number, Face.SMALL) <= room.width) {
            easel.take(number, Face.SMALL, easel.muted, room, SWT.LEFT);
        }
    }

    /** Of as many cores as its threads can use. */
    private int level(Row bin, String column) {
        double share = bin.real(column) / 100 / Math.max(1, Math.min(tids.size(), timeline.facts().cores().size()));
        return share > 0 ? (int) Math.min(LEVELS, Math.ceil(share * LEVELS - 1e-6)) : HIDDEN;
    }

    /** Calls back for each stretch of bins that look the same. */
    private void stretches(ThreadData.Stripe stripe, java.util.function.ToIntFunction<Row> look, Rectangle lane,
            java.util.function.ObjIntConsumer<Rectangle> painter) {
        int[] looks = stripe.rows().stream().mapToInt(look).toArray();
        long lastNs = timeline.axis().durationNs();
        for (int first = 0, end = 0; first < looks.length && stripe.bins().start(first) < lastNs; first = end) {
            while (end < looks.length && looks[end] == looks[first]) {
                end++;
            }
            if (looks[first] != HIDDEN) {
                painter.accept(timeline.axis().box(
                        new Span(stripe.bins().start(first), Math.min(lastNs, stripe.bins().start(end))), lane.y,
                        lane.height), looks[first]);
            }
        }
    }

    @Override
    public void paintPlot(Easel easel, Rectangle plot) {
        Rectangle lane = new Rectangle(plot.x, plot.y + 3, plot.width, plot.height - 5);
        data.stripeOf(subject()).ifPresent(stripe -> {

            easel.pen.ink(blocked(easel));
            stretches(stripe, bin -> bin.real("blocked_percent") > 0 ? 0 : HIDDEN,
                    new Rectangle(lane.x, lane.y + lane.height / 2 - 1, lane.width, 2),
                    (box, look) -> easel.pen.box(box));
            data.waitsOf(subject()).stream().filter(wait -> wait.real("known_percent") >= LEAST_KNOWN_PERCENT)
                    .forEach(wait -> paintWait(easel, wait, lane));
            stretches(stripe, bin -> bin.real("known_percent") == 0 ? 0 : HIDDEN, plot,
                    (box, look) -> easel.hatch(box, easel.muted, 0.3));
            paintRunning(easel, stripe, lane);
            easel.pen.ink(timeline.layout().mode == Layout.Mode.HEAT ? waiting(easel) : easel.muted);
            stretches(stripe, bin -> level(bin, "waiting_percent"), lane, (box, level) -> {
                int height = (level + 3) / 4;
                easel.pen.box(box.x, box.y + box.height - height, box.width, height);
            });
        });
    }

    private void paintRunning(Easel easel, ThreadData.Stripe stripe, Rectangle lane) {
        Layout.Mode mode = timeline.layout().mode;
        String owner = mode == Layout.Mode.CORES ? "cpu" : "cluster";
        Map<Integer, Color> colors = new HashMap<>();
        IntFunction<Color> colorOf = look -> {
            double share = (double) (look % (LEVELS + 1)) / LEVELS;
            int hue = look / (LEVELS + 1) - 1;
            return mode == Layout.Mode.HEAT ? heat(easel, share)
                    : easel.palette.tint(hue < 0 ? easel.muted : easel.hue(hue), 0.5 + 0.5 * share);
        };
        stretches(stripe, bin -> {
            int level = level(bin, "running_percent");
            return level == HIDDEN || mode == Layout.Mode.HEAT ? level
                    : level + ((int) bin.integer(owner) + 1) * (LEVELS + 1);
        }, lane, (box, look) -> {
            Color color = colors.computeIfAbsent(look, colorOf::apply);
            easel.pen.ink(color).box(box);
            if (mode != Layout.Mode.HEAT && box.width > 18 && look > LEVELS) {
                easel.label(Integer.toString(look / (LEVELS + 1) - 1), Face.SMALL, easel.palette.textOn(color),
                        box.intersection(lane), SWT.CENTER);
            }
        });
    }

    /** A wait for a lock stands out, and most of all one that never ended. */
    private void paintWait(Easel easel, Row wait, Rectangle lane) {
        Rectangle box = timeline.axis().box(Waits.spanOf(wait), lane.y, lane.height);
        boolean isLock = wait.flag("is_lock");
        boolean isStuck = isLock && Waits.isEndless(wait);
        Color fill = isLock ? easel.palette.tint(easel.palette.match(), isStuck ? 0.9 : 0.3)
                : easel.palette.tint(easel.text, 0.07);
        Rectangle room = box.intersection(lane);
        Rectangle inner = new Rectangle(room.x + 6, room.y, room.width - 10, room.height);
        String label = room.width < LEAST_LABELLED ? ""
                : Waits.labels(wait, timeline.session().isLive())
                        .filter(text -> Lettering.width(text, Face.SMALL) <= inner.width).findFirst().orElse("");
        // A mere duration is worth the ink only on a long stretch.
        if (isLock || !label.isEmpty() && (wait.hasValue("function") || room.width > lane.width / 4)) {
            easel.pen.ink(fill).roundBox(box, 3);
            easel.label(label, Face.SMALL, isStuck ? easel.surface : isLock ? easel.text : easel.muted, inner,
                    SWT.LEFT);
        }
    }

    Optional<Row> waitAt(long timeNs) {
        return data.waitsOf(subject()).stream().filter(wait -> Waits.spanOf(wait).contains(timeNs)).findFirst();
    }

    private String fullTitle() {
        return title() + " " + number();
    }

    @Override
    public Card cardAt(long timeNs, int y) {
        Card card = new Card(fullTitle(), Units.time(timeNs, timeline.axis().nsPerPixel()));
        Optional<Row> wait = waitAt(timeNs);
        if (wait.isPresent()) {
            return Waits.describe(card, wait.get(), timeline.session().isLive());
        }
        return data.stripeOf(subject()).filter(stripe -> stripe.bins().at(timeNs) >= 0)
                .map(stripe -> stripe.rows().get(stripe.bins().at(timeNs)))
                .filter(bin -> !bin.text("state").equals("absent") && timeNs < timeline.axis().durationNs())
                .map(bin -> describe(card, bin)).orElse(null);
    }

    /** A bin, or with its times a row of "thread-times". */
    private static Card describe(Card card, Row bin) {
        if (bin.real("known_percent") == 0) {
            return card.add(Messages.get("chart.gap"), "");
        }
        addState(card, bin, "running", Messages.get("threads.running"));
        addState(card, bin, "waiting", Messages.get("threads.waiting"));
        addState(card, bin, "blocked", Messages.get("threads.blocked"));
        return bin.hasValue("cpu") ? card.add(Messages.get("threads.mostlyOn"), Formats.cell(bin, "cpu")) : card;
    }

    private static void addState(Card card, Row bin, String state, String label) {
        if (bin.real(state + "_percent") > 0) {
            String share = bin.hasValue("tid") ? Formats.cell(bin, state + "_percent")
                    : Units.value(bin.real(state + "_percent") / 100, "threads");
            card.add(label, bin.has(state) ? Units.duration(bin.real(state) * 1e9) + " (" + share + ")" : share);
        }
    }

    @Override
    public Card summary() {
        Card card = new Card(fullTitle(), Units.range(timeline.focus()));
        data.timesOf(subject()).ifPresent(times -> describe(card, times));
        Optional.ofNullable(timeline.marker()).flatMap(marker -> waitAt(marker.middleNs()))
                .ifPresent(wait -> Waits.describe(card, wait, timeline.session().isLive()));
        return card;
    }
}
