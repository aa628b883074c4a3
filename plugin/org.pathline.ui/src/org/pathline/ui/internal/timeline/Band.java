package org.pathline.ui.internal.timeline;

import org.eclipse.swt.graphics.Rectangle;

/** One row of the Timeline: a heading at the left, and a plot on the time axis. */
interface Band {
    int INDENT = 14;
    int TEXT_LEFT = 24;

    /** Whether it has rows below it, and shows them. */
    enum Fold {
        NONE, CLOSED, OPEN
    }

    /** The same for the same row, however often the rows are made anew. */
    Object key();

    String title();

    int height();

    default int depth() {
        return 0;
    }

    default Fold fold() {
        return Fold.NONE;
    }

    default void toggle() {
    }

    /** Whether a line parts it from the row above. */
    default boolean hasRule() {
        return depth() == 0;
    }

    default boolean isSelected() {
        return false;
    }

    /** The room starts after the indentation and the chevron. */
    void paintHeading(Easel easel, Rectangle room);

    void paintPlot(Easel easel, Rectangle plot);

    /** What is at a time, {@code y} pixels below its top; null if nothing is. */
    Card cardAt(long timeNs, int y);

    /** Its figures for the marker, or else the calipers. */
    Card summary();
}
