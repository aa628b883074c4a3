package org.pathline.ui.internal.editor;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.ActionContributionItem;
import org.eclipse.jface.action.ToolBarManager;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/** The band above a report whose capture is under way. At other times it takes no room. */
final class LiveBar extends Composite {
    private static final long SECOND_NS = 1_000_000_000;
    private static final int GAP = 18;

    private final GridData placement = new GridData(SWT.FILL, SWT.TOP, true, false);
    private final Figures figures = new Figures();
    private final ToolBarManager tools = new ToolBarManager(SWT.FLAT | SWT.RIGHT);
    private final ActionContributionItem refresh;
    private LiveState state;
    private boolean isHeld;

    LiveBar(Composite parent, Runnable onRefresh) {
        super(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(2).extendedMargins(0, 6, 1, 1).applyTo(this);
        setLayoutData(placement);
        refresh = add(Actions.push(Messages.get("live.refresh"), Icon.REFRESH, onRefresh));
        refresh.setVisible(false);
        add(Actions.push(Messages.get("live.stop"), Icon.STOP, () -> state.stop().run()));
        add(Actions.push(Messages.get("live.discard"), Icon.DELETE, () -> state.discard().run()));
        Palette.paintWith(palette -> palette.tint(palette.hot(), 0.11), this, tools.createControl(this));
        Runnable colorTexts = () -> tools.getControl().setForeground(new Palette().text());
        colorTexts.run();
        Palette.follow(this, colorTexts);
        addListener(SWT.Dispose, event -> tools.dispose());
        show(null);
    }

    private ActionContributionItem add(Action action) {
        ActionContributionItem item = new ActionContributionItem(action);
        item.setMode(ActionContributionItem.MODE_FORCE_TEXT);
        tools.add(item);
        return item;
    }

    /** Null hides the band. */
    void show(LiveState value) {
        state = value;
        if (placement.exclude != (value == null)) {
            placement.exclude = value == null;
            setVisible(value != null);
            getParent().layout();
        }
        figures.redraw();
    }

    /** Whether the pane in front stays as it is until the user asks for more. */
    void setHeld(boolean value) {
        if (value != isHeld) {
            isHeld = value;
            refresh.setVisible(value);
            tools.update(true);
            layout();
            figures.redraw();
        }
    }

    private String elapsed() {
        long seconds = state.elapsedNs() / SECOND_NS;
        return String.format("%d:%02d", seconds / 60, seconds % 60);
    }

    private String amounts() {
        return Formats.join(Formats.size(state.bytes()),
                Messages.get("format.samples", Formats.count(state.samples())));
    }

    private String loss() {
        return state.lost() == 0 ? Messages.get("live.noLoss") : Messages.get("live.lost", Formats.count(state.lost()));
    }

    /** The elapsed time, the size and the loss. */
    private final class Figures extends Surface {
        Figures() {
            super(LiveBar.this, SWT.NO_FOCUS);
            GridData data = new GridData(SWT.FILL, SWT.FILL, true, false);
            data.heightHint = lineHeight() + 10;
            setLayoutData(data);
        }

        @Override
        public String spoken() {
            return state == null ? "" : Formats.join(Messages.get("live.title"), elapsed(), amounts(), loss());
        }

        @Override
        protected void paint(GC gc, Palette palette) {
            Rectangle rest = getClientArea();
            Drawing.fill(gc, getParent().getBackground(), rest);
            if (state == null) {
                return;
            }
            Drawing.fillRounded(gc, palette.hot(), new Rectangle(11, rest.height / 2 - 5, 10, 10), 5);
            rest.x = 28;
            gc.setFont(Palette.bold());
            write(gc, Messages.get("live.title") + "  " + elapsed(), palette.text(), rest);
            gc.setFont(JFaceResources.getDefaultFont());
            write(gc, amounts(), palette.text(), rest);
            if (state.lost() > 0) {
                gc.drawImage(Icon.WARNING.image(), rest.x, rest.height / 2 - 8);
                rest.x += 21;
            }
            write(gc, loss(), state.lost() > 0 ? palette.text() : palette.muted(), rest);
            write(gc, isHeld ? Messages.get("live.held") : "", palette.muted(), rest);
        }

        private void write(GC gc, String text, Color color, Rectangle rest) {
            rest.width = getClientArea().width - rest.x;
            rest.x += Drawing.text(gc, text, color, rest, SWT.LEFT) + GAP;
        }
    }
}
