package org.pathline.ui.internal.compare;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Row;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/** The answer in one line: what became of the total cost. */
final class Verdict extends Surface {
    private static final int PADDING = 10;

    private String verdict = "";
    private String text = Messages.get("grid.loading");
    private String caveat = "";

    Verdict(Composite parent) {
        super(parent, SWT.NO_FOCUS);
        setLayoutData(new GridData(SWT.FILL, SWT.TOP, true, false));
    }

    void show(Row summary) {
        verdict = summary.text("verdict");
        text = Formats.cell(summary, "text") + ".";
        boolean hasSpread = summary.hasValue("before_spread") || summary.hasValue("after_spread");
        caveat = hasSpread ? Messages.get("compare.withSpread") : Messages.get("compare.withoutSpread");
        redraw();
    }

    void showFailure() {
        verdict = "";
        text = Messages.get("compare.refused");
        caveat = "";
        redraw();
    }

    @Override
    public String spoken() {
        return text;
    }

    @Override
    public Point computeSize(int widthHint, int heightHint, boolean changed) {
        return new Point(Math.max(1, widthHint), lineHeight() + PADDING + 6);
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        Color color = Differences.colorOf(verdict, palette);
        Drawing.fill(gc, palette.tint(color, palette.isDark() ? 0.16 : 0.1), area);
        Drawing.fill(gc, color, new Rectangle(0, 0, 4, area.height));
        Rectangle room = new Rectangle(PADDING + 2, 0, area.width - 2 * PADDING, area.height);
        gc.setFont(Palette.bold());
        int used = Drawing.text(gc, text, palette.text(), room, SWT.LEFT) + PADDING;
        gc.setFont(JFaceResources.getDefaultFont());
        Drawing.text(gc, caveat, palette.muted(), new Rectangle(room.x + used, 0, room.width - used, room.height),
                SWT.LEFT);
    }
}
