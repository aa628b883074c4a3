package org.pathline.ui.internal.data;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.TextLayout;
import org.eclipse.swt.widgets.Composite;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/** Quiet text that explains a field, wrapped to the width that it is given. */
final class Hint extends Surface {
    private static final int ICON_WIDTH = 22;

    private final TextLayout layout = new TextLayout(getDisplay());
    private boolean isWarning;

    Hint(Composite parent) {
        super(parent, SWT.NO_FOCUS);
        GridDataFactory.fillDefaults().grab(true, false).hint(200, SWT.DEFAULT).applyTo(this);
        layout.setFont(JFaceResources.getDefaultFont());
        addListener(SWT.Dispose, event -> layout.dispose());
    }

    /** One of the library's notes, in which gatord keeps its small letter. */
    static String sentence(String note) {
        return note.startsWith("gatord") ? note.replaceFirst("(?<!\\.)$", ".") : Errors.sentence(note);
    }

    void show(String text) {
        show(text, false);
    }

    void show(String text, boolean asWarning) {
        if (!text.equals(layout.getText()) || isWarning != asWarning) {
            layout.setText(text);
            isWarning = asWarning;
            requestLayout();
            redraw();
        }
    }

    @Override
    public String spoken() {
        return layout.getText();
    }

    private int indent() {
        return isWarning ? ICON_WIDTH : 0;
    }

    @Override
    public Point computeSize(int widthHint, int heightHint, boolean changed) {
        // The width that a form asks about first is far less than the one it gives in the end.
        layout.setWidth(Math.max(widthHint, 320) - indent());
        return new Point(Math.max(widthHint, 1), heightHint == SWT.DEFAULT ? layout.getBounds().height : heightHint);
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Drawing.fill(gc, getParent().getBackground(), getClientArea());
        layout.setWidth(Math.max(1, getClientArea().width - indent()));
        if (isWarning) {
            gc.drawImage(Icon.WARNING.image(), 0, (layout.getLineBounds(0).height - 16) / 2);
        }
        gc.setForeground(isWarning ? palette.text()
                : Palette.blend(getParent().getBackground(), palette.text(), palette.isDark() ? 0.85 : 0.72));
        layout.draw(gc, indent(), 0);
    }
}
