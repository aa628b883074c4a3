package org.pathline.ui.internal.timeline;

import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Query;
import org.pathline.core.Selection;
import org.pathline.core.View;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.timeline.Pen.Face;

/** Which stretch of the capture is in view, and where a time is on the screen. */
public final class Axis {
    /** Right of the plots, for a scroll bar and a caliper's handle. */
    static final int MARGIN = 12;
    private static final double LEAST_NS_PER_PIXEL = 1;
    private static final double LIVE_VIEW_NS = 10e9;
    private static final int MARKER_PIXELS = 4;
    /** Cairo cannot draw to coordinates of any size. */
    private static final int FARTHEST = 20_000;

    private final Runnable onMove;
    private int left;
    private int width = 1;
    private long durationNs = 1;
    private double fromNs;
    private double lengthNs = 1;
    private boolean isFitted = true;
    private boolean isLive;
    private boolean isFollowing;

    /** Equal parts of time that cover the view. They start at multiples of their length, so panning keeps them. */
    record Bins(long fromNs, long binNs, int count) {
        static Bins whole(Span span) {
            return new Bins(span.fromNs(), Math.max(1, span.lengthNs()), 1);
        }

        long start(int bin) {
            return fromNs + bin * binNs;
        }

        /** The bin that holds the time, or -1. */
        int at(long timeNs) {
            return timeNs < fromNs || timeNs >= start(count) ? -1 : (int) ((timeNs - fromNs) / binNs);
        }

        /** A selection of annotated spans narrows a single figure, but leaves no holes in a curve. */
        Query query(Queries queries, View view, Selection selection) {
            Selection range = selection.withRange(fromNs, start(count));
            return queries.of(view).selection(count > 1 ? range.withSpans(null) : range).bins(count);
        }
    }

    Axis(Runnable onMove) {
        this.onMove = onMove;
    }

    void place(int newLeft, int totalWidth) {
        left = newLeft;
        width = Math.max(1, totalWidth - newLeft - MARGIN);
        move(fromNs, lengthNs);
    }

    /** A live view starts by following the end, and shows everything once that has come, unless it was moved. */
    void setDuration(long newDurationNs, boolean isNowLive) {
        if (isNowLive && !isLive && isFitted) {
            isFollowing = true;
            lengthNs = LIVE_VIEW_NS;
        }
        isFitted = isLive && !isNowLive ? isFitted || isFollowing : isFitted;
        isLive = isNowLive;
        isFollowing &= isLive;
        durationNs = Math.max(1, newDurationNs);
        move(fromNs, isFitted && !isFollowing ? durationNs : lengthNs);
    }

    private void move(double wantedFromNs, double wantedLengthNs) {
        double longestNs = isLive ? Math.max(durationNs, LIVE_VIEW_NS) : durationNs;
        lengthNs = Math.max(1, Math.min(longestNs, Math.max(wantedLengthNs, width * LEAST_NS_PER_PIXEL)));
        fromNs = Math.max(0, Math.min(isFollowing ? durationNs : wantedFromNs, durationNs - lengthNs));
        isFitted = !isFollowing && lengthNs == durationNs;
        onMove.run();
    }

    /** Keeps the time where it is on the screen. A factor above 1 zooms in. */
    void zoom(double factor, double aroundNs) {
        double wantedNs = Math.max(lengthNs / factor, width * LEAST_NS_PER_PIXEL);
        move(aroundNs - (aroundNs - fromNs) * wantedNs / lengthNs, wantedNs);
    }

    void pan(double pixels) {
        scrollTo(fromNs + pixels * nsPerPixel());
    }

    /** Reaching the end of a live report follows it again. */
    void scrollTo(double timeNs) {
        isFollowing = isLive && timeNs + lengthNs >= durationNs;
        move(timeNs, lengthNs);
    }

    void fit() {
        isFollowing = false;
        move(0, durationNs);
    }

    /** With a little room on both sides. */
    void zoomTo(Span span) {
        double wantedNs = Math.max(span.lengthNs() * 1.1, width * LEAST_NS_PER_PIXEL);
        isFollowing = false;
        move(span.middleNs() - wantedNs / 2, wantedNs);
    }

    /** Moves only if it has to. */
    void reveal(Span span) {
        if (span.lengthNs() > lengthNs) {
            zoomTo(span);
        } else if (span.fromNs() < fromNs || span.toNs() > fromNs + lengthNs) {
            isFollowing = false;
            move(span.middleNs() - lengthNs / 2, lengthNs);
        }
    }

    void stopFollowing() {
        isFollowing &= durationNs < lengthNs;
    }

    public boolean isFollowing() {
        return isFollowing;
    }

    public long durationNs() {
        return durationNs;
    }

    public Span view() {
        return new Span((long) fromNs, (long) Math.ceil(fromNs + lengthNs));
    }

    public int left() {
        return left;
    }

    public int width() {
        return width;
    }

    double nsPerPixel() {
        return lengthNs / width;
    }

    public double x(double timeNs) {
        return Math.max(-FARTHEST, Math.min(FARTHEST, left + (timeNs - fromNs) / nsPerPixel()));
    }

    int pixel(double timeNs) {
        return (int) Math.round(x(timeNs));
    }

    /** The part of a row that the span covers: at least a pixel, and at most a little more than the plot. */
    Rectangle box(Span span, int top, int height) {
        int from = Math.max(left - MARGIN, pixel(span.fromNs()));
        int to = Math.min(left + width + MARGIN, Math.max(pixel(span.toNs()), pixel(span.fromNs()) + 1));
        return new Rectangle(from, top, Math.max(0, to - from), height);
    }

    long timeAt(int x) {
        return (long) Math.max(0, Math.min(durationNs, fromNs + (x - left) * nsPerPixel()));
    }

    /** The roundest time within a pixel, so that it can be typed again. */
    long roundTimeAt(int x) {
        long stepNs = (long) Math.pow(10, Math.floor(Math.log10(Math.max(1, 2 * nsPerPixel()))));
        long timeNs = timeAt(Math.max(left, Math.min(left + width, x)));
        return timeNs >= durationNs - 1 ? durationNs : Math.min(durationNs, (timeNs + stepNs / 2) / stepNs * stepNs);
    }

    /** The narrowest marker at this zoom. */
    Span cellAt(long timeNs) {
        long cellNs = (long) Units.roundUp(Math.max(1, MARKER_PIXELS * nsPerPixel()));
        long startNs = Math.max(0, Math.min(timeNs, durationNs - 1)) / cellNs * cellNs;
        return new Span(startNs, Math.min(durationNs, startNs + cellNs));
    }

    /** Times at which the ruler has a label and the plots a line. */
    Bins ticks() {
        int label = Lettering.width(Units.time(view().toNs(), 100 * nsPerPixel()), Face.SMALL);
        return cut((long) Units.roundUp(Math.max(1, Math.max(70, label + 24) * nsPerPixel())));
    }

    Bins bins(int pixels) {
        return cut(Math.max(1, Math.round(pixels * nsPerPixel())));
    }

    private Bins cut(long binNs) {
        long first = Math.max(0, (long) fromNs / binNs - 1);
        return new Bins(first * binNs, binNs, (int) (view().toNs() / binNs - first + 2));
    }
}
