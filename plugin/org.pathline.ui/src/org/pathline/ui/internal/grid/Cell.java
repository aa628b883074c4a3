package org.pathline.ui.internal.grid;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Names;
import org.pathline.ui.internal.Palette;

/** One cell while it is painted. Each piece that is drawn takes its room from the left of what remains. */
public final class Cell {
    static final int PADDING = 8;
    private static final int GAP = 6;
    private static final int BAR_HEIGHT = 8;
    private static final int ICON_SIZE = 16;

    private final GC gc;
    private final Palette palette;
    private final Column column;
    private final Row row;
    private final Rectangle bounds;
    private final Rectangle room;

    Cell(GC gc, Palette palette, Column column, Row row, Rectangle bounds) {
        this.gc = gc;
        this.palette = palette;
        this.column = column;
        this.row = row;
        this.bounds = bounds;
        this.room = new Rectangle(bounds.x + PADDING, bounds.y, bounds.width - 2 * PADDING, bounds.height);
    }

    public GC gc() {
        return gc;
    }

    public Palette palette() {
        return palette;
    }

    public Row row() {
        return row;
    }

    public Rectangle bounds() {
        return bounds;
    }

    Rectangle take(int width) {
        Rectangle taken = new Rectangle(room.x, room.y, Math.min(width, room.width), room.height);
        room.x += width;
        room.width -= width;
        return taken;
    }

    /** The column's own text, in its alignment. */
    public void text(Color color) {
        take(Drawing.text(gc, column.textOf(row), color, room, column.alignment()));
    }

    public void append(String text, Color color) {
        take(Drawing.text(gc, text, color, room, SWT.LEFT));
    }

    /** The column's text, cut before its last colon, so that a line number always shows. */
    public void place(Color color) {
        String text = column.textOf(row);
        int colon = text.contains(":") ? text.lastIndexOf(':') : text.length();
        int width = room.width - gc.stringExtent(text.substring(colon)).x;
        take(Drawing.text(gc, text.substring(0, colon), color, new Rectangle(room.x, room.y, width, room.height),
                SWT.LEFT));
        append(text.substring(colon), color);
    }

    public void link(String text) {
        Rectangle drawn =
                take(Drawing.text(gc, Drawing.fitName(gc, text, room.width), palette.accent(), room, SWT.LEFT));
        Drawing.fill(gc, palette.accent(), new Rectangle(drawn.x, drawn.y + drawn.height - 3, drawn.width, 1));
    }

    /** The column's text as a function's name, and a tag after it if that is not empty. */
    public void name(Color color, String tag) {
        int tagWidth = tag.isEmpty() ? 0 : gc.stringExtent(tag).x + 2 * GAP;
        boolean hasTag = tagWidth > 0 && room.width > 2 * tagWidth;
        int width = room.width - (hasTag ? tagWidth + GAP : 0);
        String name = Drawing.fitName(gc, column.textOf(row), width);
        int parameters = Names.parametersAt(name);
        take(Drawing.text(gc, name.substring(0, parameters), color, new Rectangle(room.x, room.y, width, room.height),
                SWT.LEFT));
        append(name.substring(parameters), palette.muted());
        take(GAP);
        if (hasTag) {
            Rectangle chip = new Rectangle(room.x, room.y + 3, tagWidth, room.height - 6);
            gc.setAlpha(28);
            Drawing.fillRounded(gc, palette.text(), chip, 4);
            gc.setAlpha(255);
            Drawing.text(gc, tag, palette.muted(), chip, SWT.CENTER);
        }
    }

    /** A patch of colour, in the room of an icon. */
    public void swatch(Color color) {
        if (room.width >= ICON_SIZE) {
            Drawing.fillRounded(gc, color, new Rectangle(take(ICON_SIZE + GAP).x + 1,
                    room.y + (room.height - BAR_HEIGHT) / 2, ICON_SIZE - 2, BAR_HEIGHT), 2);
        }
    }

    public void icon(Icon icon) {
        if (room.width >= ICON_SIZE) {
            gc.drawImage(icon.image(), take(ICON_SIZE + GAP).x, room.y + (room.height - ICON_SIZE) / 2);
        }
    }

    /** The column's text, ending where {@code widest} would, and then a bar that is filled from 0 to 1. */
    public void bar(String widest, double fraction, Color color) {
        Rectangle label = take(gc.stringExtent(widest).x);
        Drawing.text(gc, column.textOf(row), fraction > 0 ? palette.text() : palette.muted(), label, SWT.RIGHT);
        take(GAP);
        if (room.width < BAR_HEIGHT) {
            return;
        }
        Rectangle track = new Rectangle(room.x, room.y + (room.height - BAR_HEIGHT) / 2, room.width, BAR_HEIGHT);
        gc.setAlpha(18);
        Drawing.fillRounded(gc, palette.text(), track, 2);
        gc.setAlpha(255);
        if (fraction > 0) {
            track.width = (int) Math.max(1, Math.round(track.width * Math.min(1, fraction)));
            Drawing.fillRounded(gc, color, track, 2);
        }
    }
}
