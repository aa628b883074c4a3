package org.pathline.ui.internal;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;

/** One line that heads a part of the screen: a title in bold, and details after it. */
public final class Caption extends Surface {
    private static final int PADDING = 10;

    private final boolean isBand;
    private String title = "";
    private String details = "";

    /** A band stands out from what is around it; otherwise the caption takes its parent's background. */
    public Caption(Composite parent, boolean isBand) {
        super(parent, SWT.NO_FOCUS);
        this.isBand = isBand;
        setLayoutData(new GridData(SWT.FILL, SWT.CENTER, true, false));
    }

    public void show(String newTitle, String newDetails) {
        title = Formats.printable(newTitle);
        details = Formats.printable(newDetails);
        redraw();
    }

    @Override
    public String spoken() {
        return Formats.join(title, details);
    }

    @Override
    public Point computeSize(int widthHint, int heightHint, boolean changed) {
        return new Point(Math.max(widthHint, PADDING), lineHeight() + PADDING);
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        Drawing.fill(gc, isBand ? palette.band() : getParent().getBackground(), area);
        if (isBand) {
            Drawing.fill(gc, palette.line(), new Rectangle(0, 0, area.width, 1));
        }
        Rectangle box = new Rectangle(PADDING, 1, area.width - 2 * PADDING, area.height);
        gc.setFont(Palette.bold());
        int used = Drawing.text(gc, title, palette.text(), box, SWT.LEFT) + (title.isEmpty() ? 0 : PADDING);
        gc.setFont(JFaceResources.getDefaultFont());
        Drawing.text(gc, details, palette.muted(), new Rectangle(box.x + used, 1, box.width - used, box.height),
                SWT.LEFT);
    }
}
