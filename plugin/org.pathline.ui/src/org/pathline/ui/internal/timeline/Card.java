package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.timeline.Pen.Face;

/** The box beside the pointer that tells what is under it. */
final class Card {
    private static final int PADDING = 9;
    private static final int WIDEST = 520;
    private static final int PICTURE_SIZE = 160;
    private static final int DISTANCE = 14;

    private final String title;
    private final String subtitle;
    private final List<Line> lines = new ArrayList<>();
    private ImageData picture;

    /** The colour may be null. */
    private record Line(Color color, String label, String value) {
        int width() {
            return (color == null ? 0 : 13) + Lettering.width(label, Face.PLAIN)
                    + (value.isEmpty() ? 0 : 18 + Lettering.width(value, Face.PLAIN));
        }
    }

    Card(String title, String subtitle) {
        this.title = Formats.printable(title);
        this.subtitle = subtitle;
    }

    Card add(Color color, String label, String value) {
        lines.add(new Line(color, Formats.printable(label), Formats.printable(value)));
        return this;
    }

    Card add(String label, String value) {
        return add(null, label, value);
    }

    /** Null is none. */
    Card show(ImageData value) {
        picture = value;
        return this;
    }

    String spoken() {
        return Formats.join(Stream.concat(Stream.of(title, subtitle),
                lines.stream().map(line -> line.value().isEmpty() ? line.label() : line.label() + ": " + line.value()))
                .toArray(String[]::new));
    }

    void paint(Easel easel, Point pointer, Rectangle area) {
        int step = Lettering.height(Face.PLAIN) + 2;
        int width = Lettering.width(title, Face.BOLD) + 18 + Lettering.width(subtitle, Face.SMALL);
        double scale =
                picture == null ? 0 : Math.min(1, (double) PICTURE_SIZE / Math.max(picture.width, picture.height));
        Point image = picture == null ? new Point(0, 0)
                : new Point((int) Math.ceil(picture.width * scale), (int) Math.ceil(picture.height * scale));
        width = Math.min(WIDEST, lines.stream().mapToInt(Line::width).reduce(Math.max(width, image.x), Math::max));
        Rectangle box = new Rectangle(pointer.x + DISTANCE, pointer.y + DISTANCE, width + 2 * PADDING,
                (lines.size() + 1) * step + image.y + PADDING + 3);
        if (box.x + box.width > area.x + area.width - 4) {
            box.x = Math.max(area.x + 2, pointer.x - DISTANCE - box.width);
        }
        box.y = Math.max(area.y + 2, Math.min(box.y, area.y + area.height - box.height - 4));
        easel.pen.ink(new Color(0, 0, 0), 0.1).roundBox(new Rectangle(box.x - 2, box.y, box.width + 4, box.height + 4),
                8);
        easel.pen.ink(Palette.blend(easel.surface, easel.text, 0.25))
                .roundBox(new Rectangle(box.x - 1, box.y - 1, box.width + 2, box.height + 2), 6);
        easel.pen.ink(easel.isDark ? easel.band : easel.surface).roundBox(box, 5);
        Rectangle room = new Rectangle(box.x + PADDING, box.y + 6, width, step);
        easel.take(subtitle, Face.SMALL, easel.muted, room, SWT.RIGHT);
        easel.take(title, Face.BOLD, easel.text, room, SWT.LEFT);
        for (Line line : lines) {
            room = new Rectangle(box.x + PADDING, room.y + step, width, step);
            if (line.color() != null) {
                easel.swatch(line.color(), room);
            }
            easel.take(line.label(), Face.PLAIN, easel.muted, room, SWT.LEFT);
            easel.take(line.value(), Face.PLAIN, easel.text, room, SWT.RIGHT);
        }
        if (picture != null) {
            easel.pen.picture(picture, new Rectangle(box.x + PADDING, room.y + step + 1, image.x, image.y));
        }
    }
}
