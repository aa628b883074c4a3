package org.pathline.ui.internal;

import java.util.function.Consumer;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.LineAttributes;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.graphics.TextLayout;
import org.eclipse.swt.widgets.Display;

/** Text and bars, as all of Pathline's own controls draw them. */
public final class Drawing {
    private static final String ELLIPSIS = "\u2026";

    private Drawing() {
    }

    /**
     * Draws one line, centred in the box's height and cut to its width. The alignment is SWT.LEFT, CENTER or RIGHT.
     * Returns the width drawn.
     */
    public static int text(GC gc, String text, Color color, Rectangle box, int alignment) {
        if (text.isEmpty() || box.width <= 0) {
            return 0;
        }
        String shown = text;
        Point size = gc.stringExtent(shown);
        if (size.x > box.width) {
            shown = shorten(gc, text, size.x, box.width);
            size = gc.stringExtent(shown);
        }
        int spare = box.width - size.x;
        int x = box.x + (alignment == SWT.RIGHT ? spare : alignment == SWT.CENTER ? spare / 2 : 0);
        gc.setForeground(color);
        gc.drawString(shown, x, box.y + (box.height - size.y) / 2, true);
        return size.x;
    }

    /** The form of a function's name that suits the width. */
    public static String fitName(GC gc, String name, int width) {
        return Names.fit(name, form -> gc.stringExtent(form).x <= width);
    }

    private static String shorten(GC gc, String text, int fullWidth, int width) {
        // Measuring is slow, so start from a proportional guess.
        for (int length = (int) ((long) text.length() * width / fullWidth); length > 1; length--) {
            String shown = text.substring(0, length) + ELLIPSIS;
            if (!Character.isHighSurrogate(text.charAt(length - 1)) && gc.stringExtent(shown).x <= width) {
                return shown;
            }
        }
        return "";
    }

    /** Says why there is nothing to show, wrapped and in the middle of the area. */
    public static void message(GC gc, String text, Color color, Rectangle area) {
        TextLayout layout = new TextLayout(gc.getDevice());
        layout.setFont(JFaceResources.getDefaultFont());
        layout.setText(text);
        layout.setAlignment(SWT.CENTER);
        layout.setSpacing(3);
        layout.setWidth(Math.max(1, Math.min(area.width - 32, 620)));
        gc.setForeground(color);
        layout.draw(gc, area.x + (area.width - layout.getWidth()) / 2,
                area.y + Math.max(4, (area.height - layout.getBounds().height) * 2 / 5));
        layout.dispose();
    }

    /** Paints off the screen, at the screen's scale. */
    public static ImageData capture(Point size, Consumer<GC> painter) {
        Display display = Display.getCurrent();
        Image image = new Image(display, Math.max(1, size.x), Math.max(1, size.y));
        GC gc = new GC(image);
        try {
            painter.accept(gc);
            return image.getImageData(display.getPrimaryMonitor().getZoom());
        } finally {
            gc.dispose();
            image.dispose();
        }
    }

    public static void fill(GC gc, Color color, Rectangle box) {
        gc.setBackground(color);
        gc.fillRectangle(box);
    }

    public static void fillRounded(GC gc, Color color, Rectangle box, int radius) {
        int arc = Math.min(2 * radius, Math.min(box.width, box.height));
        gc.setBackground(color);
        gc.fillRoundRectangle(box.x, box.y, box.width, box.height, arc, arc);
    }

    /** A small arrow head around the point, towards SWT.UP, DOWN or RIGHT. */
    public static void chevron(GC gc, Color color, int x, int y, int direction) {
        int flip = direction == SWT.UP ? -1 : 1;
        gc.setForeground(color);
        gc.setLineAttributes(new LineAttributes(1.4f, SWT.CAP_ROUND, SWT.JOIN_ROUND));
        gc.drawPolyline(direction == SWT.RIGHT ? new int[]{x - 2, y - 4, x + 2, y, x - 2, y + 4}
                : new int[]{x - 4, y - 2 * flip, x, y + 2 * flip, x + 4, y - 2 * flip});
        gc.setLineAttributes(new LineAttributes(1));
    }
}
