package org.pathline.ui.internal.data;

import java.util.OptionalDouble;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/** A bar that fills as an analysis goes. At other times it is blank, so that the list below it never moves. */
final class ProgressStrip extends Surface {
    private static final int HEIGHT = 4;

    private OptionalDouble share = OptionalDouble.empty();

    ProgressStrip(Composite parent) {
        super(parent, SWT.NO_FOCUS);
        GridDataFactory.fillDefaults().grab(true, false).hint(1, HEIGHT).applyTo(this);
    }

    void show(OptionalDouble value) {
        if (!value.equals(share)) {
            share = value;
            redraw();
        }
    }

    @Override
    public String spoken() {
        return share.isEmpty() ? "" : Messages.get("data.progress", (int) (100 * share.getAsDouble()));
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        Drawing.fill(gc, share.isEmpty() ? palette.band() : palette.line(), area);
        Drawing.fill(gc, palette.accent(), new Rectangle(0, 0, (int) (area.width * share.orElse(0)), area.height));
    }
}
