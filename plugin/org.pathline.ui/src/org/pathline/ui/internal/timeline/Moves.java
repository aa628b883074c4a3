package org.pathline.ui.internal.timeline;

import java.util.function.Consumer;

import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Selection;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.panes.PaneKind;

/** What keys and menus do to the view, the marker and the calipers, wherever in the Timeline the focus is. */
record Moves(Timeline timeline, Bookmarks bookmarks) {
    static final double ZOOM_STEP = 2;
    private static final int LONG_STRIDE = 10;
    private static final double PAN_SHARE = 0.2;

    private Axis axis() {
        return timeline.axis();
    }

    /** Around the marker if it is in view, and otherwise the pointer or the middle. */
    void zoom(double factor) {
        Span marker = timeline.marker();
        if (marker != null && axis().view().contains(marker.middleNs())) {
            axis().zoom(factor, marker.middleNs());
        } else {
            axis().zoom(factor,
                    timeline.pointerX() >= 0 ? axis().timeAt(timeline.pointerX()) : axis().view().middleNs());
        }
    }

    private Span markerOrMiddle() {
        return timeline.marker() != null ? timeline.marker() : axis().cellAt(axis().view().middleNs());
    }

    private void put(Span marker) {
        timeline.setMarker(marker);
        axis().reveal(marker);
    }

    /** Moves the marker by so many cells, or only its right edge. */
    private void step(int cells, boolean stretches) {
        Span marker = markerOrMiddle();
        long cellNs = axis().cellAt(0).lengthNs();
        long byNs = timeline.marker() == null ? 0 : cells * cellNs;
        if (stretches) {
            long toNs = Math.min(axis().durationNs(), Math.max(marker.fromNs() + cellNs, marker.toNs() + byNs));
            timeline.setMarker(new Span(marker.fromNs(), Math.max(toNs, marker.fromNs() + 1)));
            axis().reveal(Span.at(toNs));
        } else {
            put(axis().cellAt(cells > 0 ? marker.toNs() - 1 + byNs : marker.fromNs() + byNs));
        }
    }

    /** The other one goes to its end of the capture if they would cross. */
    private void setCaliper(boolean isLeft, long timeNs) {
        Span span = timeline.calipers();
        timeline.setCalipers(isLeft ? new Span(timeNs, timeNs < span.toNs() ? span.toNs() : axis().durationNs())
                : new Span(timeNs > span.fromNs() ? span.fromNs() : 0, timeNs));
    }

    private void takeMarker() {
        Span marker = timeline.marker();
        if (marker != null) {
            timeline.setMarker(null);
            timeline.setCalipers(marker);
        }
    }

    /** One thing at a time: the marker, the calipers, and then the selected threads. */
    private void undo() {
        Selection selection = timeline.session().selection();
        if (timeline.marker() != null) {
            timeline.setMarker(null);
        } else if (timeline.hasCalipers()) {
            timeline.setCalipers(null);
        } else if (selection.isNarrowed()) {
            timeline.session().select(selection.widened());
        }
    }

    private void goToEnd() {
        if (timeline.session().isLive()) {
            timeline.setMarker(null);
            axis().scrollTo(axis().durationNs());
        } else {
            put(axis().cellAt(axis().durationNs()));
        }
    }

    /** Tells whether it used the key. */
    boolean key(Event key) {
        int cells = (key.stateMask & SWT.MOD1) != 0 ? LONG_STRIDE : 1;
        switch ((key.stateMask & SWT.ALT) != 0 ? 0 : key.keyCode) {
            case SWT.ARROW_LEFT -> step(-cells, (key.stateMask & SWT.SHIFT) != 0);
            case SWT.ARROW_RIGHT -> step(cells, (key.stateMask & SWT.SHIFT) != 0);
            case SWT.HOME -> put(axis().cellAt(0));
            case SWT.END -> goToEnd();
            case SWT.ESC -> undo();
            default -> {
                return (key.stateMask & (SWT.MOD1 | SWT.ALT)) == 0 && letter(Character.toLowerCase(key.character), key);
            }
        }
        return true;
    }

    private boolean letter(char letter, Event key) {
        switch (letter) {
            case '+', '=', 'w' -> zoom(ZOOM_STEP);
            case '-', 's' -> zoom(1 / ZOOM_STEP);
            case '0' -> axis().fit();
            case 'z' -> axis().zoomTo(timeline.focus());
            case 'a' -> axis().pan(-axis().width() * PAN_SHARE);
            case 'd' -> axis().pan(axis().width() * PAN_SHARE);
            case '[' -> setCaliper(true, markerOrMiddle().fromNs());
            case ']' -> setCaliper(false, markerOrMiddle().toNs());
            case 'c' -> takeMarker();
            case 'l' -> timeline.site().showTime(PaneKind.LOG, markerOrMiddle());
            case 'b' ->
                bookmarks.atMarker().ifPresentOrElse(bookmarks::edit, () -> bookmarks.add(markerOrMiddle().fromNs()));
            case 'n' -> bookmarks.visit((key.stateMask & SWT.SHIFT) == 0);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** "Here" is {@code timeNs}. */
    void fillMenu(IMenuManager menu, long timeNs, Consumer<String> copier) {
        menu.add(Actions.push(Messages.get("timeline.setLeft"), null, () -> setCaliper(true, timeNs)));
        menu.add(Actions.push(Messages.get("timeline.setRight"), null, () -> setCaliper(false, timeNs)));
        if (timeline.marker() != null) {
            menu.add(Actions.push(Messages.get("timeline.takeMarker"), null, this::takeMarker));
        }
        if (timeline.marker() != null || timeline.hasCalipers()) {
            Span focus = timeline.focus();
            menu.add(Actions.push(timeline.marker() != null ? Messages.get("timeline.zoomToMarker")
                    : Messages.get("timeline.zoomToCalipers"), null, () -> axis().zoomTo(focus)));
            menu.add(Actions.push(Messages.get("timeline.copyRange"), null, () -> copier
                    .accept("--from " + Units.seconds(focus.fromNs()) + " --to " + Units.seconds(focus.toNs()))));
        }
        menu.add(Actions.push(Messages.get("bookmark.add"), null, () -> bookmarks.add(timeNs)));
        menu.add(Actions.push(Messages.get("timeline.showInLog"), PaneKind.LOG.icon(),
                () -> timeline.site().showTime(PaneKind.LOG, Span.at(timeNs))));
    }
}
