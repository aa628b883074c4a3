package org.pathline.ui.internal.panes;

import java.util.Optional;
import java.util.function.Consumer;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/** A drawing whose boxes are the rows of a table of functions, with one of them selected. */
public abstract class BoxCanvas extends Surface {
    private final Consumer<Row> onSelect;
    private String message = Messages.get("grid.loading");
    private Row selected;

    BoxCanvas(Composite parent, int style, Consumer<Row> onSelect) {
        super(parent, style);
        this.onSelect = onSelect;
        setLayoutData(new GridData(SWT.FILL, SWT.FILL, true, true));
        addListener(SWT.MouseDown, event -> {
            setFocus();
            // The drawing must not move under the mouse, so the box is not revealed.
            boxAt(event).ifPresent(this::announce);
        });
    }

    public abstract Table boxes();

    /** In the control's coordinates. */
    public abstract Rectangle boundsOf(Row box);

    abstract Optional<Row> boxAt(Event event);

    /** Brings the box into view. */
    abstract void reveal(Row box);

    abstract void paintBoxes(GC gc, Palette palette);

    String describe(Row box) {
        return Formats.describe(box);
    }

    /** For new boxes. The message shows if there are none. */
    final void reset(String whenEmpty) {
        message = whenEmpty;
        select(null);
    }

    public final Optional<Row> selected() {
        return Optional.ofNullable(selected);
    }

    /** Null selects nothing. */
    final void select(Row box) {
        selected = box;
        selected().ifPresent(this::reveal);
        redraw();
    }

    /** Selects a box as the user would, so that the owner hears of it. */
    final void choose(Row box) {
        reveal(box);
        announce(box);
    }

    private void announce(Row box) {
        selected = box;
        redraw();
        onSelect.accept(box);
    }

    /** The workbench's Copy command finds this by its name. */
    public final void copy() {
        selected().map(this::describe).ifPresent(this::copyText);
    }

    @Override
    public final String spoken() {
        return selected().map(this::describe).orElse(boxes().isEmpty() ? message : "");
    }

    @Override
    protected final void paint(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        Drawing.fill(gc, palette.surface(), area);
        if (boxes().isEmpty()) {
            Drawing.message(gc, message, palette.muted(), area);
        } else {
            paintBoxes(gc, palette);
        }
        Drawing.fill(gc, palette.line(), new Rectangle(0, 0, area.width, 1));
    }
}
