package org.pathline.ui.internal.timeline;

import java.util.Comparator;
import java.util.Optional;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.timeline.Pen.Face;

/** A row of spans, instants and pictures that a TrackSource gave. */
record TrackBand(Timeline timeline, Track track, String key, int lanes, boolean hasPictures, Fold fold,
        Runnable onToggle) implements Band {
    private static final int PICTURE_HEIGHT = 46;
    private static final int DIAMOND = 5;
    private static final int MOST_DETAILS = 8;

    static Card cardOf(Track.Item item) {
        Span span = item.span();
        Card card = new Card(item.label(), span.lengthNs() == 0 ? Units.time(span.fromNs(), 1000)
                : Formats.join(Units.duration(span.lengthNs()), Units.range(span)));
        item.details().lines().limit(MOST_DETAILS).forEach(line -> card.add(line, ""));
        return card.show(item.picture());
    }

    private int laneHeight() {
        return hasPictures ? PICTURE_HEIGHT : Lettering.height(Face.SMALL) + 5;
    }

    @Override
    public String title() {
        return Formats.printable(track.title());
    }

    @Override
    public int height() {
        return lanes * laneHeight() + 5;
    }

    @Override
    public int depth() {
        return track.depth();
    }

    @Override
    public void toggle() {
        onToggle.run();
    }

    @Override
    public void paintHeading(Easel easel, Rectangle room) {
        room.height = Math.min(room.height, Lettering.height(Face.BOLD) + 10);
        easel.label(title(), depth() == 0 ? Face.BOLD : Face.PLAIN, easel.text, room, SWT.LEFT);
    }

    /** Where an item is, if the row's top is at {@code top}. */
    Rectangle boxOf(Track.Item item, int top) {
        Rectangle box = timeline.axis().box(item.span(), top + 3 + Math.min(item.lane(), lanes - 1) * laneHeight(),
                laneHeight() - 1);
        if (item.picture() != null) {
            box.width =
                    Math.max(1, Math.min(3 * box.height, box.height * item.picture().width / item.picture().height));
        }
        return box;
    }

    @Override
    public void paintPlot(Easel easel, Rectangle plot) {
        int freeX = Integer.MIN_VALUE;
        for (Track.Item item : track.items()) {
            Rectangle box = boxOf(item, plot.y);
            Color color = easel.hue(item.color(), Math.floorMod(item.label().hashCode(), 10));
            if (item.picture() != null && box.x >= freeX) {
                easel.pen.picture(item.picture(), box);
                freeX = box.x + box.width + 1;
            } else if (item.picture() != null) {
                easel.pen.ink(color).box(box.x, box.y + box.height - 4, 1, 4);
            } else if (item.span().lengthNs() == 0) {
                int y = box.y + box.height / 2;
                easel.pen.ink(color).polygon(box.x, y - DIAMOND, box.x + DIAMOND, y, box.x, y + DIAMOND,
                        box.x - DIAMOND, y);
            } else {
                paintSpan(easel, item, box, color);
            }
        }
    }

    private void paintSpan(Easel easel, Track.Item item, Rectangle box, Color color) {
        Color fill = easel.palette.tint(color, box.width > 5 ? 0.5 : 0.85);
        if (box.width <= 5) {
            easel.pen.ink(fill).box(box);
            return;
        }
        box.width--;
        easel.pen.ink(fill).roundBox(box, 3);
        int left = Math.max(box.x, timeline.axis().left()) + 4;
        if (box.x + box.width - left > 20) {
            easel.label(Formats.printable(item.label()), Face.SMALL, easel.palette.textOn(fill),
                    new Rectangle(left, box.y, box.x + box.width - left - 2, box.height), SWT.LEFT);
        }
    }

    /** The nearest within a few pixels. */
    Optional<Track.Item> itemAt(int x, int y) {
        java.util.function.ToIntFunction<Track.Item> distance = item -> {
            Rectangle box = boxOf(item, 0);
            return y < box.y - 1 || y > box.y + box.height ? Integer.MAX_VALUE
                    : Math.max(0, Math.max(box.x - x, x - box.x - box.width + 1));
        };
        return track.items().stream().filter(item -> distance.applyAsInt(item) <= DIAMOND)
                .min(Comparator.comparingInt(distance));
    }

    /** The first that the marker touches. */
    Optional<Track.Item> marked() {
        Span marker = timeline.marker();
        return track.items().stream().filter(
                item -> marker != null && item.span().fromNs() < marker.toNs() && item.span().toNs() >= marker.fromNs())
                .findFirst();
    }

    @Override
    public Card cardAt(long timeNs, int y) {
        return itemAt(timeline.axis().pixel(timeNs), y).map(TrackBand::cardOf).orElse(null);
    }

    @Override
    public Card summary() {
        Card card = new Card(title(), "");
        marked().ifPresent(item -> card.add(item.label(), Units.duration(item.span().lengthNs())));
        return card;
    }
}
