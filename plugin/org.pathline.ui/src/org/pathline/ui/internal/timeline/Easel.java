package org.pathline.ui.internal.timeline;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.RGB;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.timeline.Pen.Face;

/** A pen with the theme's colours, and the shapes that several parts of the Timeline share. */
final class Easel {
    /** Neighbours differ in lightness as well as in hue. */
    private static final int[] LIGHT_HUES =
            {0x2f7ae5, 0xe8862a, 0x23a06b, 0xa05ad8, 0xdb4f7d, 0x17a2b3, 0xb39b16, 0x6673d9, 0xc4573a, 0x6f9c2f};
    private static final int[] DARK_HUES =
            {0x62a0fa, 0xf2a352, 0x4cc590, 0xbd86f0, 0xf0789f, 0x45c4d3, 0xd9c04a, 0x8f9af2, 0xe8836a, 0x9bc757};
    private static final double GOLDEN_ANGLE = 137.508;
    private static final int HATCH_STEP = 7;

    final Pen pen;
    final Palette palette;
    final Color surface;
    final Color text;
    final Color muted;
    final Color line;
    final Color band;
    final Color accent;
    final boolean isDark;
    private Rectangle bounds;

    Easel(Pen pen, Palette palette) {
        this.pen = pen;
        this.palette = palette;
        surface = palette.surface();
        text = palette.text();
        muted = palette.muted();
        line = palette.line();
        band = palette.band();
        accent = palette.accent();
        isDark = palette.isDark();
    }

    /** The colour of the chart, core or cluster with this number. */
    Color hue(int number) {
        return hue(number, isDark);
    }

    static Color hue(int number, boolean isDark) {
        if (number >= LIGHT_HUES.length) {
            return new Color(new RGB((float) (number * GOLDEN_ANGLE % 360), isDark ? 0.5f : 0.62f,
                    (isDark ? 0.92f : 0.84f) - number % 3 * 0.09f));
        }
        int code = (isDark ? DARK_HUES : LIGHT_HUES)[Math.max(0, number)];
        return new Color(code >> 16, code >> 8 & 0xff, code & 0xff);
    }

    /** The chosen colour, or without one that of the number. */
    Color hue(RGB chosen, int number) {
        return chosen == null ? hue(number) : new Color(chosen);
    }

    /** Nothing is drawn outside the area from now on, whatever {@link #clip} says. */
    void confine(Rectangle area) {
        bounds = area;
        pen.clip(area);
    }

    /** Null leaves only the confines. */
    void clip(Rectangle area) {
        pen.clip(area == null ? bounds : area.intersection(bounds));
    }

    /** One line, centred in the box's height and cut to its width. Returns the width drawn. */
    int label(String words, Face face, Color color, Rectangle box, int alignment) {
        String shown = Lettering.fit(words, face, box.width);
        if (shown.isEmpty()) {
            return 0;
        }
        int width = Lettering.width(shown, face);
        int spare = box.width - width;
        pen.ink(color).text(shown, face,
                box.x + (alignment == SWT.RIGHT ? spare : alignment == SWT.CENTER ? spare / 2 : 0),
                box.y + (box.height - Lettering.height(face)) / 2);
        return width;
    }

    /** Draws at one end of the room, which then is what is left. */
    void take(String words, Face face, Color color, Rectangle room, int alignment) {
        int used = label(words, face, color, room, alignment);
        used += used > 0 ? 7 : 0;
        room.x += alignment == SWT.LEFT ? used : 0;
        room.width -= used;
    }

    /** A dot of colour at the start of the room, which then is what is left. */
    void swatch(Color color, Rectangle room) {
        pen.ink(color).roundBox(new Rectangle(room.x, room.y + room.height / 2 - 4, 8, 8), 2);
        room.x += 13;
        room.width -= 13;
    }

    void chevron(int x, int y, boolean isOpen) {
        pen.ink(muted).line(1.4, isOpen ? new double[]{x - 4, y - 2, x, y + 2, x + 4, y - 2}
                : new double[]{x - 2, y - 4, x + 2, y, x - 2, y + 4});
    }

    /** Stands for a time that nothing is known of. */
    void hatch(Rectangle area, Color color, double opacity) {
        pen.ink(color, opacity / 4).box(area);
        pen.ink(color, opacity);
        int bottom = area.y + area.height;
        int right = area.x + area.width;
        int start = area.x - area.height;
        for (start -= Math.floorMod(start + bottom, HATCH_STEP); area.width > 2 && start < right; start += HATCH_STEP) {
            int from = Math.max(start, area.x);
            int to = Math.min(start + area.height, right);
            if (from < to) {
                pen.line(1, from, bottom - (from - start), to, bottom - (to - start));
            }
        }
    }

    void arrow(Color color, double fromX, double fromY, double toX, double toY) {
        double angle = Math.atan2(toY - fromY, toX - fromX);
        pen.ink(color, 0.75).line(1, fromX, fromY, toX - 4 * Math.cos(angle), toY - 4 * Math.sin(angle));
        pen.polygon(toX, toY, toX - 6 * Math.cos(angle - 0.5), toY - 6 * Math.sin(angle - 0.5),
                toX - 6 * Math.cos(angle + 0.5), toY - 6 * Math.sin(angle + 0.5));
    }

    /** Says why there is nothing to show. */
    void message(String words, Rectangle area) {
        String[] lines = words.split("\n");
        int height = Lettering.height(Face.PLAIN) + 3;
        for (int index = 0; index < lines.length; index++) {
            label(lines[index], Face.PLAIN, muted, new Rectangle(area.x + 8,
                    area.y + (area.height - lines.length * height) / 2 + index * height, area.width - 16, height),
                    SWT.CENTER);
        }
    }
}
