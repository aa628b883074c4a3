package org.pathline.ui.internal.timeline;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.timeline.Pen.Face;

/** Rows that scroll, with a cursor for the keyboard. Its scroll bar is drawn, so that all plots are equally wide. */
public abstract class BandCanvas extends TimeCanvas {
    private static final int LEAST_THUMB = 24;

    private List<Band> bands = List.of();
    /** One more than there are rows. */
    private int[] tops = {0};
    private int scrolled;
    private int cursor = -1;

    BandCanvas(Composite parent, Timeline timeline) {
        super(parent, timeline);
        listen(SWT.Resize, event -> scrollTo(scrolled));
        listen(SWT.MouseDoubleClick, mouse -> {
            int index = indexAt(mouse.y);
            if (mouse.button == 1 && index >= 0 && !isOnChevron(index, mouse.x)) {
                activate(bands.get(index), mouse.x < axis.left() ? null : new Point(mouse.x, mouse.y - topOf(index)));
            }
        });
    }

    /** Other rows have come into view. */
    abstract void scrolled();

    /** A double click at a point of its plot; or, with null, one on its heading, or Enter. */
    abstract void activate(Band band, Point point);

    /** Why there are no rows. */
    abstract String emptiness();

    int headerHeight() {
        return 0;
    }

    /** The cursor stays on its row, and so does the top of the view. */
    final void setBands(List<Band> value) {
        Object atCursor = current().map(Band::key).orElse(null);
        int first = Math.max(0, indexAt(headerHeight()));
        Object atTop = scrolled > 0 && first < bands.size() ? bands.get(first).key() : null;
        int offset = scrolled - tops[first];
        bands = value;
        tops = new int[bands.size() + 1];
        cursor = Math.min(cursor, bands.size() - 1);
        for (int index = 0; index < bands.size(); index++) {
            tops[index + 1] = tops[index] + bands.get(index).height();
            cursor = bands.get(index).key().equals(atCursor) ? index : cursor;
            scrolled = bands.get(index).key().equals(atTop) ? tops[index] + offset : scrolled;
        }
        scrolled = Math.max(0, Math.min(scrolled, contentHeight() - room()));
        repaint();
    }

    final List<Band> bands() {
        return bands;
    }

    final Optional<Band> current() {
        return cursor < 0 ? Optional.empty() : Optional.of(bands.get(cursor));
    }

    final int contentHeight() {
        return tops[bands.size()];
    }

    private int room() {
        return Math.max(1, getClientArea().height - headerHeight());
    }

    /** Those in view, and within so many pixels of it. */
    final List<Band> visible(int slack) {
        return bands.subList(Math.max(0, search(scrolled - slack)),
                Math.min(bands.size(), search(scrolled + room() + slack) + 1));
    }

    private int search(int position) {
        int found = Arrays.binarySearch(tops, position);
        return found >= 0 ? found : -found - 2;
    }

    /** -1 if no row is there. */
    final int indexAt(int y) {
        int index = search(y - headerHeight() + scrolled);
        return y < headerHeight() || index >= bands.size() ? -1 : index;
    }

    final int topOf(int index) {
        return tops[index] - scrolled + headerHeight();
    }

    public final List<String> titles() {
        return bands.stream().map(Band::title).toList();
    }

    /** Scrolls to the first row with this title, and tells where its heading is. */
    public final Rectangle revealHeading(String title) {
        int index = titles().indexOf(title);
        reveal(index);
        return new Rectangle(0, topOf(index), axis.left(), bands.get(index).height());
    }

    private void scrollTo(int position) {
        scrolled = Math.max(0, Math.min(position, contentHeight() - room()));
        repaint();
        scrolled();
    }

    @Override
    final boolean scroll(int pixels) {
        scrollTo(scrolled + pixels);
        return true;
    }

    private void reveal(int index) {
        scrollTo(Math.min(tops[index], Math.max(scrolled, tops[index + 1] - room())));
    }

    final void moveCursor(int index) {
        if (!bands.isEmpty()) {
            cursor = Math.max(0, Math.min(bands.size() - 1, index));
            reveal(cursor);
            getAccessible().setFocus(org.eclipse.swt.accessibility.ACC.CHILDID_SELF);
        }
    }

    final int cursor() {
        return cursor;
    }

    @Override
    final Rectangle plotOf(Rectangle area) {
        return new Rectangle(axis.left(), area.y + headerHeight(), axis.width(), area.height - headerHeight());
    }

    @Override
    void paintLayer(Easel easel, Rectangle area) {
        Rectangle plots = plotOf(area);
        Rectangle body = new Rectangle(0, plots.y, area.width, plots.height);
        easel.confine(body);
        if (bands.isEmpty()) {
            easel.message(emptiness(), body);
            return;
        }
        Axis.Bins ticks = axis.ticks();
        easel.clip(plots);
        for (int tick = 0; tick < ticks.count(); tick++) {
            easel.pen.ink(easel.text, 0.055).box(axis.pixel(ticks.start(tick)), plots.y, 1, plots.height);
        }
        for (int index = search(scrolled); index < bands.size() && topOf(index) < area.height; index++) {
            paintBand(easel, index, new Rectangle(0, area.y + topOf(index), area.width, bands.get(index).height()));
        }
        easel.clip(null);
        easel.pen.ink(easel.line).box(axis.left() - 1, body.y, 1, body.height);
        easel.pen.ink(easel.line, 0.7).box(0, area.y + topOf(bands.size()), area.width, 1);
        if (contentHeight() > room()) {
            Rectangle thumb = thumb();
            thumb.y += area.y;
            easel.pen.ink(easel.text, 0.3).roundBox(thumb, 3);
        }
    }

    private void paintBand(Easel easel, int index, Rectangle row) {
        Band band = bands.get(index);
        easel.clip(null);
        if (band.isSelected()) {
            easel.pen.ink(easel.accent, 0.16).box(row);
        }
        if (index == cursor && isFocusControl()) {
            easel.pen.ink(easel.accent, 0.08).box(0, row.y, axis.left(), row.height);
            easel.pen.ink(easel.accent).box(0, row.y, 3, row.height);
        }
        if (band.hasRule() && index > 0) {
            easel.pen.ink(easel.line, 0.7).box(0, row.y, row.width, 1);
        }
        int left = Band.TEXT_LEFT + Math.min(band.depth(), 6) * Band.INDENT;
        if (band.fold() != Band.Fold.NONE) {
            easel.chevron(left - 11, row.y + Math.min(row.height, Lettering.height(Face.BOLD) + 10) / 2,
                    band.fold() == Band.Fold.OPEN);
        }
        band.paintHeading(easel, new Rectangle(left, row.y, axis.left() - left - 12, row.height));
        Rectangle plot = new Rectangle(axis.left(), row.y, axis.width(), row.height);
        easel.clip(plot);
        band.paintPlot(easel, plot);
    }

    private Rectangle thumb() {
        int track = room() - 4;
        int length = Math.max(LEAST_THUMB, (int) ((long) track * room() / contentHeight()));
        return new Rectangle(getClientArea().width - 9,
                headerHeight() + 2 + (int) ((long) (track - length) * scrolled / (contentHeight() - room())), 6,
                length);
    }

    private boolean isOnChevron(int index, int x) {
        Band band = bands.get(index);
        return band.fold() != Band.Fold.NONE && x < Band.TEXT_LEFT + Math.min(band.depth(), 6) * Band.INDENT;
    }

    @Override
    Drag press(Event mouse) {
        if (mouse.button == 1 && mouse.x >= axis.left() + axis.width() && contentHeight() > room()) {
            Rectangle thumb = thumb();
            int grip = mouse.y >= thumb.y && mouse.y < thumb.y + thumb.height ? mouse.y - thumb.y : thumb.height / 2;
            Drag drag = moved -> scrollTo((int) ((long) (moved.y - grip - headerHeight() - 2)
                    * (contentHeight() - room()) / Math.max(1, room() - 4 - thumb.height)));
            drag.move(mouse);
            return drag;
        }
        int index = indexAt(mouse.y);
        int before = cursor;
        cursor = index >= 0 ? index : cursor;
        repaint();
        if (mouse.button != 1 || mouse.x >= axis.left() || index < 0) {
            return super.press(mouse);
        }
        if (isOnChevron(index, mouse.x)) {
            bands.get(index).toggle();
            return null;
        }
        return pressHeading(mouse, before);
    }

    /** The cursor has just come to the row, from {@code previous}. */
    abstract Drag pressHeading(Event mouse, int previous);

    @Override
    Card cardAt(Point point) {
        int index = indexAt(point.y);
        if (index < 0 || point.x < axis.left() || point.x >= axis.left() + axis.width()) {
            return null;
        }
        long timeNs = axis.timeAt(point.x);
        return timeline.items(Track.Kind.SHADE).stream().filter(item -> item.span().contains(timeNs)).findFirst()
                .map(TrackBand::cardOf).orElseGet(() -> bands.get(index).cardAt(timeNs, point.y - topOf(index)));
    }

    @Override
    int cursorAt(int x, int y) {
        int index = indexAt(y);
        showTip(index >= 0 && x < axis.left() && !isOnChevron(index, x)
                ? bands.get(index).summary().spoken().replace(Formats.DOT, "\n")
                : "");
        return SWT.CURSOR_ARROW;
    }

    @Override
    boolean key(Event key) {
        int page = Math.max(1, visible(0).size() - 1);
        if ((key.stateMask & SWT.MODIFIER_MASK) != 0) {
            return false;
        }
        switch (key.keyCode) {
            case SWT.ARROW_UP -> moveCursor(cursor - 1);
            case SWT.ARROW_DOWN -> moveCursor(cursor + 1);
            case SWT.PAGE_UP -> moveCursor(cursor - page);
            case SWT.PAGE_DOWN -> moveCursor(cursor + page);
            case SWT.CR, SWT.KEYPAD_CR -> current().ifPresent(band -> activate(band, null));
            case SWT.SPACE -> current().ifPresent(Band::toggle);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** The figures of the row with the cursor. */
    @Override
    public final String spoken() {
        return current().or(() -> bands.stream().findFirst()).map(band -> band.summary().spoken())
                .orElseGet(() -> timeline.isReady() ? emptiness() : "");
    }
}
