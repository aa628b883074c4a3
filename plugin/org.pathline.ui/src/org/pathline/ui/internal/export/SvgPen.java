package org.pathline.ui.internal.export;

import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.Locale;
import java.util.StringJoiner;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.FontData;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.ImageLoader;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Display;
import org.pathline.ui.internal.timeline.Pen;

/** Draws into an SVG document. Use it on the user interface's thread. */
public final class SvgPen implements Pen {
    private static final double POINTS_PER_INCH = 72;
    private static final double SMALL = 0.85;

    private final StringBuilder out = new StringBuilder();
    private final double fontSize;
    private String color = "#000000";
    private double opacity = 1;
    private int clips;

    public SvgPen(Point size) {
        FontData font = JFaceResources.getDefaultFont().getFontData()[0];
        fontSize = font.getHeight() * Display.getCurrent().getDPI().y / POINTS_PER_INCH;
        put("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %1$d %2$d\" "
                + "font-family=\"%s, sans-serif\" font-size=\"%.1f\" xml:space=\"preserve\"><g>", size.x, size.y,
                escape(font.getName()), fontSize);
    }

    public String document() {
        return out + "</g></svg>\n";
    }

    private void put(String format, Object... arguments) {
        out.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }

    private String paint(String kind) {
        return kind + "=\"" + color + (opacity < 1 ? String.format(Locale.ROOT, "\" opacity=\"%.2f\"", opacity) : "\"");
    }

    private static String place(Rectangle area) {
        return "x=\"" + area.x + "\" y=\"" + area.y + "\" width=\"" + Math.max(0, area.width) + "\" height=\""
                + Math.max(0, area.height) + "\"";
    }

    private static String points(double... points) {
        StringJoiner text = new StringJoiner(" ");
        for (double coordinate : points) {
            text.add(String.format(Locale.ROOT, "%.1f", coordinate));
        }
        return text.toString();
    }

    /** What XML forbids becomes the replacement character. */
    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(character -> {
            if ("&<>\"'".indexOf(character) >= 0) {
                escaped.append("&#").append(character).append(';');
            } else {
                boolean isForbidden = Character.isISOControl(character) || character == 0xfffe || character == 0xffff
                        || Character.getType(character) == Character.SURROGATE;
                escaped.appendCodePoint(isForbidden ? 0xfffd : character);
            }
        });
        return escaped.toString();
    }

    @Override
    public Pen ink(Color value, double newOpacity) {
        color = String.format("#%02x%02x%02x", value.getRed(), value.getGreen(), value.getBlue());
        opacity = newOpacity;
        return this;
    }

    @Override
    public void clip(Rectangle area) {
        if (area == null) {
            put("</g><g>");
        } else {
            put("</g><clipPath id=\"c%d\"><rect %s/></clipPath><g clip-path=\"url(#c%1$d)\">", ++clips, place(area));
        }
    }

    @Override
    public void box(int x, int y, int width, int height) {
        put("<rect %s %s/>", place(new Rectangle(x, y, width, height)), paint("fill"));
    }

    @Override
    public void roundBox(Rectangle area, int radius) {
        put("<rect %s rx=\"%d\" %s/>", place(area), radius, paint("fill"));
    }

    @Override
    public void polygon(double... points) {
        put("<polygon points=\"%s\" %s/>", points(points), paint("fill"));
    }

    @Override
    public void line(double width, double... points) {
        put("<polyline points=\"%s\" fill=\"none\" stroke-width=\"%.1f\" stroke-linejoin=\"round\" %s/>",
                points(points), width, paint("stroke"));
    }

    @Override
    public void text(String text, Face face, int x, int y) {
        double size = face == Face.SMALL ? SMALL * fontSize : fontSize;
        put("<text x=\"%d\" y=\"%.1f\" font-size=\"%.1f\"%s %s>%s</text>", x, y + size, size,
                face == Face.BOLD ? " font-weight=\"bold\"" : "", paint("fill"), escape(text));
    }

    @Override
    public void picture(ImageData picture, Rectangle area) {
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageLoader loader = new ImageLoader();
        loader.data = new ImageData[]{picture};
        loader.save(png, SWT.IMAGE_PNG);
        put("<image %s href=\"data:image/png;base64,%s\"/>", place(area),
                Base64.getEncoder().encodeToString(png.toByteArray()));
    }
}
