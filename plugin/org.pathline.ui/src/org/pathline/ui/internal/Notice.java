package org.pathline.ui.internal;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.graphics.TextLayout;
import org.eclipse.swt.graphics.TextStyle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;

/** A warning across the width of a GridLayout, with a link to its remedy. Without text it takes no room. */
public final class Notice extends Surface {
    private static final int PADDING = 7;
    private static final int TEXT_LEFT = 34;
    private static final int CLOSE_WIDTH = 30;

    private final TextLayout layout = new TextLayout(getDisplay());
    private final GridData placement = new GridData(SWT.FILL, SWT.TOP, true, false);
    private String dismissed = "";
    private int linkStart;
    private Runnable remedy;

    public Notice(Composite parent) {
        super(parent, SWT.NONE);
        placement.widthHint = 1;
        setLayoutData(placement);
        layout.setFont(JFaceResources.getDefaultFont());
        addListener(SWT.Dispose, event -> layout.dispose());
        addListener(SWT.MouseUp, event -> {
            if (event.button == 1 && event.x >= getSize().x - CLOSE_WIDTH) {
                dismiss();
            } else if (event.button == 1) {
                follow();
            }
        });
        addListener(SWT.KeyDown, key -> {
            if (isEnter(key) || key.character == ' ') {
                follow();
            } else if (key.keyCode == SWT.ESC) {
                dismiss();
            }
        });
        clear();
    }

    public void clear() {
        show("", "", null);
    }

    public void show(String text, String link, Runnable onLink) {
        linkStart = text.length() + 2;
        remedy = onLink;
        layout.setText(link.isEmpty() ? text : text + "  " + link.replace(' ', '\u00a0'));
        placement.exclude = text.isEmpty() || layout.getText().equals(dismissed);
        setVisible(!placement.exclude);
        showCursor(onLink == null ? SWT.CURSOR_ARROW : SWT.CURSOR_HAND);
        getParent().layout(true);
        redraw();
    }

    private void follow() {
        if (remedy != null) {
            remedy.run();
        }
    }

    /** It stays away until it has something else to say. */
    private void dismiss() {
        dismissed = layout.getText();
        clear();
    }

    @Override
    public String spoken() {
        return layout.getText();
    }

    @Override
    public Point computeSize(int widthHint, int heightHint, boolean changed) {
        layout.setWidth(Math.max(200, getParent().getClientArea().width - TEXT_LEFT - CLOSE_WIDTH));
        return new Point(Math.max(1, widthHint), layout.getBounds().height + 2 * PADDING);
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        Drawing.fill(gc, palette.tint(palette.warm(), palette.isDark() ? 0.14 : 0.2), area);
        Drawing.fill(gc, palette.tint(palette.warm(), 0.55), new Rectangle(0, 0, area.width, 1));
        gc.drawImage(Icon.WARNING.image(), 10, PADDING + (layout.getLineBounds(0).height - 16) / 2);
        TextStyle link = new TextStyle(null, Palette.blend(palette.accent(), palette.text(), 0.3), null);
        link.underline = true;
        link.borderStyle = isFocusControl() ? SWT.BORDER_DOT : SWT.NONE;
        if (linkStart < layout.getText().length()) {
            layout.setStyle(link, linkStart, layout.getText().length() - 1);
        }
        gc.setForeground(palette.text());
        layout.draw(gc, TEXT_LEFT, PADDING);
        Drawing.text(gc, "\u2715", palette.muted(),
                new Rectangle(area.width - CLOSE_WIDTH, 0, CLOSE_WIDTH, area.height), SWT.CENTER);
    }
}
