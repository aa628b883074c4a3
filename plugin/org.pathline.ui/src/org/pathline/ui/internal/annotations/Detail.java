package org.pathline.ui.internal.annotations;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.graphics.TextLayout;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/** The selected annotation: its text with its line breaks, its details, and its picture. */
final class Detail extends Surface {
    private static final int MARGIN = 10;
    private static final int LONGEST_TEXT = 4000;
    private static final int MOST_MAGNIFICATION = 8;

    private String text = "";
    private String details = "";
    private Image picture;

    Detail(Composite parent) {
        super(parent, SWT.NO_FOCUS);
        setLayoutData(new GridData(SWT.FILL, SWT.FILL, true, true));
        addListener(SWT.Dispose, event -> dropPicture());
    }

    /** The picture may be null. */
    void show(String newText, String newDetails, ImageData data) {
        text = newText.substring(0, Math.min(newText.length(), LONGEST_TEXT)).replaceAll("[\\p{Cc}&&[^\n]]", " ");
        details = newDetails;
        dropPicture();
        picture = data == null ? null : new Image(getDisplay(), data);
        redraw();
    }

    private void dropPicture() {
        if (picture != null) {
            picture.dispose();
        }
    }

    @Override
    public String spoken() {
        return text + "\n" + details;
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        Drawing.fill(gc, palette.surface(), area);
        Rectangle room = new Rectangle(MARGIN, MARGIN, area.width - 2 * MARGIN, area.height - 2 * MARGIN);
        if (room.width < 2 * MARGIN || room.height < MARGIN) {
            return;
        }
        if (picture != null) {
            Rectangle size = picture.getBounds();
            double scale = Math.min(MOST_MAGNIFICATION,
                    Math.min(room.width / 2.0 / size.width, (double) room.height / size.height));
            int width = (int) Math.ceil(size.width * scale);
            gc.setInterpolation(scale > 1 ? SWT.NONE : SWT.HIGH);
            gc.drawImage(picture, 0, 0, size.width, size.height, room.x, room.y, width,
                    (int) Math.ceil(size.height * scale));
            room.x += width + MARGIN;
            room.width = Math.max(1, room.width - width - MARGIN);
        }
        TextLayout layout = new TextLayout(getDisplay());
        layout.setFont(gc.getFont());
        layout.setWidth(room.width);
        layout.setSpacing(2);
        layout.setText(text);
        gc.setForeground(palette.text());
        layout.draw(gc, room.x, room.y);
        int below = room.y + (text.isEmpty() ? 0 : layout.getBounds().height + MARGIN / 2);
        layout.setText(details);
        gc.setForeground(palette.muted());
        layout.draw(gc, room.x, below);
        layout.dispose();
    }
}
