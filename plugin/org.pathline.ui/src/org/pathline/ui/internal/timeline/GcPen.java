package org.pathline.ui.internal.timeline;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.LineAttributes;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.ui.internal.timeline.Pen.Face;

/** Draws on the screen or into an image. */
public final class GcPen implements Pen, AutoCloseable {
    private static final int OPAQUE = 255;

    private final GC gc;

    public GcPen(GC gc) {
        this.gc = gc;
        gc.setAntialias(SWT.ON);
    }

    @Override
    public Pen ink(Color color, double opacity) {
        gc.setBackground(color);
        gc.setForeground(color);
        gc.setAlpha((int) Math.round(OPAQUE * opacity));
        return this;
    }

    @Override
    public void clip(Rectangle area) {
        gc.setClipping(area);
    }

    @Override
    public void box(int x, int y, int width, int height) {
        if (width > 0 && height > 0) {
            gc.fillRectangle(x, y, width, height);
        }
    }

    @Override
    public void roundBox(Rectangle area, int radius) {
        int arc = Math.min(2 * radius, Math.min(area.width, area.height));
        if (arc > 0) {
            gc.fillRoundRectangle(area.x, area.y, area.width, area.height, arc, arc);
        }
    }

    @Override
    public void polygon(double... points) {
        org.eclipse.swt.graphics.Path path = pathOf(points, 0);
        gc.fillPath(path);
        path.dispose();
    }

    @Override
    public void line(double width, double... points) {
        // SWT moves a line by half a pixel, so that one between whole coordinates is sharp.
        org.eclipse.swt.graphics.Path path = pathOf(points, -0.5);
        gc.setLineAttributes(new LineAttributes((float) width, SWT.CAP_FLAT, SWT.JOIN_BEVEL));
        gc.drawPath(path);
        path.dispose();
    }

    private org.eclipse.swt.graphics.Path pathOf(double[] points, double shift) {
        org.eclipse.swt.graphics.Path path = new org.eclipse.swt.graphics.Path(gc.getDevice());
        path.moveTo((float) (points[0] + shift), (float) (points[1] + shift));
        for (int index = 2; index < points.length; index += 2) {
            path.lineTo((float) (points[index] + shift), (float) (points[index + 1] + shift));
        }
        return path;
    }

    @Override
    public void text(String text, Face face, int x, int y) {
        gc.setFont(Lettering.font(face));
        gc.drawString(text, x, y, true);
    }

    @Override
    public void picture(ImageData picture, Rectangle area) {
        Image image = new Image(gc.getDevice(), picture);
        gc.setAlpha(OPAQUE);
        gc.drawImage(image, 0, 0, picture.width, picture.height, area.x, area.y, area.width, area.height);
        image.dispose();
    }

    @Override
    public void close() {
        gc.setAlpha(OPAQUE);
        clip(null);
    }
}
