package org.pathline.ui.internal;

import java.util.function.Function;
import java.util.function.Predicate;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.accessibility.AccessibleListener;
import org.eclipse.swt.dnd.Clipboard;
import org.eclipse.swt.dnd.TextTransfer;
import org.eclipse.swt.dnd.Transfer;
import org.eclipse.swt.graphics.Font;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;

/** A control that paints itself in the theme's colours, and takes part in keyboard traversal. */
public abstract class Surface extends Canvas {
    private String tip = "";

    protected Surface(Composite parent, int style) {
        super(parent, style | SWT.DOUBLE_BUFFERED | SWT.NO_BACKGROUND);
        addListener(SWT.Paint, event -> paintAll(event.gc));
        addListener(SWT.Traverse, event -> event.doit = event.detail != SWT.TRAVERSE_ARROW_NEXT
                && event.detail != SWT.TRAVERSE_ARROW_PREVIOUS && event.detail != SWT.TRAVERSE_RETURN);
        addListener(SWT.MenuDetect, event -> showTip(""));
        addListener(SWT.FocusIn, event -> redraw());
        addListener(SWT.FocusOut, event -> redraw());
        Palette.follow(this, this::redraw);
        getAccessible().addAccessibleListener(AccessibleListener.getNameAdapter(event -> event.result = spoken()));
    }

    protected abstract void paint(GC gc, Palette palette);

    /** What a screen reader says: the selected item, or the control's text. */
    public abstract String spoken();

    /** What it shows now. */
    public final ImageData snapshot() {
        return Drawing.capture(new Point(getClientArea().width, getClientArea().height), this::paintAll);
    }

    private void paintAll(GC gc) {
        gc.setAntialias(SWT.ON);
        gc.setFont(JFaceResources.getDefaultFont());
        paint(gc, new Palette());
    }

    /** The handler tells whether it used the key. */
    protected final void onKey(Predicate<Event> handler) {
        addListener(SWT.KeyDown, event -> {
            if (handler.test(event)) {
                event.doit = false;
            }
        });
    }

    protected static boolean isEnter(Event key) {
        return key.keyCode == SWT.CR || key.keyCode == SWT.KEYPAD_CR;
    }

    /** An empty text removes the tooltip. */
    protected final void showTip(String text) {
        if (!text.equals(tip)) {
            tip = text;
            setToolTipText(text.isEmpty() ? null : Formats.withoutMnemonics(text));
        }
    }

    protected final void showCursor(int id) {
        setCursor(id == SWT.CURSOR_ARROW ? null : getDisplay().getSystemCursor(id));
    }

    /** Measures something outside of painting. */
    protected final <T> T measure(Font font, Function<GC, T> measurement) {
        GC gc = new GC(this);
        try {
            gc.setFont(font);
            return measurement.apply(gc);
        } finally {
            gc.dispose();
        }
    }

    protected final int lineHeight() {
        return measure(JFaceResources.getDefaultFont(), gc -> gc.getFontMetrics().getHeight());
    }

    protected final void copyText(String text) {
        Clipboard clipboard = new Clipboard(getDisplay());
        clipboard.setContents(new Object[]{text}, new Transfer[]{TextTransfer.getInstance()});
        clipboard.dispose();
    }
}
