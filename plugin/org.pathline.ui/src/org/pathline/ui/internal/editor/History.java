package org.pathline.ui.internal.editor;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Supplier;

import org.eclipse.jface.action.Action;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.report.FunctionRef;

/** The places that Back and Forward lead to. */
final class History {
    private static final int LONGEST = 200;

    /** The function may be null. */
    record Place(PaneKind pane, FunctionRef function) {
    }

    private final Deque<Place> behind = new ArrayDeque<>();
    private final Deque<Place> ahead = new ArrayDeque<>();
    private final Supplier<Place> here;
    private final Consumer<Place> goTo;
    private final Action back = Actions.push(Messages.get("editor.back"), Icon.BACK, () -> step(behind, ahead));
    private final Action forward =
            Actions.push(Messages.get("editor.forward"), Icon.FORWARD, () -> step(ahead, behind));

    History(Supplier<Place> here, Consumer<Place> goTo) {
        this.here = here;
        this.goTo = goTo;
        enable();
    }

    Action back() {
        return back;
    }

    Action forward() {
        return forward;
    }

    void visit(Place place) {
        if (!place.equals(here.get())) {
            behind.push(here.get());
            if (behind.size() > LONGEST) {
                behind.removeLast();
            }
            ahead.clear();
        }
        goTo.accept(place);
        enable();
    }

    private void step(Deque<Place> from, Deque<Place> to) {
        to.push(here.get());
        goTo.accept(from.pop());
        enable();
    }

    private void enable() {
        back.setEnabled(!behind.isEmpty());
        forward.setEnabled(!ahead.isEmpty());
    }
}
