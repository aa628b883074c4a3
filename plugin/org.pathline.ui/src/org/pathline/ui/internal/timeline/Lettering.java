package org.pathline.ui.internal.timeline;

import java.util.HashMap;
import java.util.Map;

import org.eclipse.jface.resource.FontRegistry;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Font;
import org.eclipse.swt.graphics.FontData;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Display;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.timeline.Pen.Face;

/** The Timeline's fonts, and the sizes of texts in them. Measuring is slow, so they are remembered. */
final class Lettering {
    private static final int MOST_REMEMBERED = 5000;
    private static final float SMALL_SCALE = 0.85f;
    private static final Map<Key, Point> SIZES = new HashMap<>();

    private record Key(Font font, String text) {
    }

    private Lettering() {
    }

    static Font font(Face face) {
        if (face != Face.SMALL) {
            return face == Face.BOLD ? Palette.bold() : JFaceResources.getDefaultFont();
        }
        FontRegistry registry = JFaceResources.getFontRegistry();
        String name = Activator.ID + ".small";
        if (!registry.hasValueFor(name)) {
            FontData data = JFaceResources.getDefaultFont().getFontData()[0];
            registry.put(name,
                    new FontData[]{
                            new FontData(data.getName(), Math.round(data.getHeight() * SMALL_SCALE), SWT.NORMAL)});
        }
        return registry.get(name);
    }

    private static Point size(String text, Face face) {
        if (SIZES.size() > MOST_REMEMBERED) {
            SIZES.clear();
        }
        return SIZES.computeIfAbsent(new Key(font(face), text), key -> {
            GC gc = new GC(Display.getCurrent());
            gc.setFont(key.font());
            Point size = gc.stringExtent(text);
            gc.dispose();
            return size;
        });
    }

    static int width(String text, Face face) {
        return size(text, face).x;
    }

    static int height(Face face) {
        return size("Ag", face).y;
    }

    /** Cut to the width with an ellipsis; empty if less than a few letters would be left. */
    static String fit(String text, Face face, int room) {
        int whole = width(text, face);
        if (whole <= room) {
            return text;
        }
        for (int length = (int) ((long) text.length() * Math.max(0, room) / Math.max(1, whole)); length > 2; length--) {
            String cut = text.substring(0, length).stripTrailing() + "\u2026";
            if (!Character.isHighSurrogate(text.charAt(length - 1)) && width(cut, face) <= room) {
                return cut;
            }
        }
        return "";
    }
}
