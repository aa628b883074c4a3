package org.pathline.ui.internal.timeline;

/** A stretch of time, in nanoseconds since the start of the capture. The end is exclusive. */
public record Span(long fromNs, long toNs) {
    /** From the seconds that tables hold. */
    public static Span ofSeconds(double start, double duration) {
        return new Span(Math.round(start * 1e9), Math.round((start + duration) * 1e9));
    }

    /** An instant. */
    public static Span at(long timeNs) {
        return new Span(timeNs, timeNs);
    }

    static Span between(long one, long other) {
        return new Span(Math.min(one, other), Math.max(one, other));
    }

    public long lengthNs() {
        return toNs - fromNs;
    }

    public long middleNs() {
        return fromNs + lengthNs() / 2;
    }

    boolean contains(long timeNs) {
        return timeNs >= fromNs && timeNs < toNs;
    }
}
