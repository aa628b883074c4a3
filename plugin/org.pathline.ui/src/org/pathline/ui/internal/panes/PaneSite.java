package org.pathline.ui.internal.panes;

import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IMenuManager;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.SourceOpener;
import org.pathline.ui.internal.timeline.Span;

/** What a pane may ask of the editor around it. */
public interface PaneSite {
    Session session();

    SourceOpener sources();

    /** Shows a function in a pane, as a step that Back undoes. */
    void navigate(PaneKind kind, FunctionRef function);

    /** Shows a time in a pane that has a place for it. */
    void showTime(PaneKind kind, Span span);

    /** Adds the entries that every pane's context menu has. */
    void fillMenu(IMenuManager menu);

    /** Makes the action the handler of org.pathline.ui.COMMAND while the editor is active. */
    void bind(String command, IAction action);
}
