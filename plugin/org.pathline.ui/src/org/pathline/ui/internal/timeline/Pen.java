package org.pathline.ui.internal.timeline;

import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.Rectangle;

/** All that the Timeline draws with, so that it can draw into a file as on the screen. Points are x, y, x, y... */
public interface Pen {
    /** The default font, in bold, and at 85% of its size. */
    enum Face {
        PLAIN, BOLD, SMALL
    }

    /** Sets the colour of what follows, with an opacity from 0 to 1. */
    Pen ink(Color color, double opacity);

    default Pen ink(Color color) {
        return ink(color, 1);
    }

    /** Replaces the clip. Null is none. */
    void clip(Rectangle area);

    void box(int x, int y, int width, int height);

    default void box(Rectangle area) {
        box(area.x, area.y, area.width, area.height);
    }

    void roundBox(Rectangle area, int radius);

    void polygon(double... points);

    void line(double width, double... points);

    /** One line, with its top left corner at the point. */
    void text(String text, Face face, int x, int y);

    void picture(ImageData picture, Rectangle area);
}
