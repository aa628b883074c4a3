package org.pathline.debug.internal.debugger;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

import org.eclipse.core.resources.IMarker;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.model.IBreakpoint;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.actions.IToggleBreakpointsTarget;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.TextSelection;
import org.eclipse.jface.viewers.ISelection;
import org.eclipse.ui.texteditor.ITextEditor;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.source.SourceOpener;

/** Sets line breakpoints through whichever debugger serves the editor. */
final class Breakpoints {
    /** A breakpoint in a file outside the workspace names it here. */
    private static final String CDT_FILE = "org.eclipse.cdt.debug.core.sourceHandle";

    private Breakpoints() {
    }

    /** Call on the user interface's thread. */
    static void toggle(SourceOpener.OpenLine place) throws Problem {
        ITextEditor editor = place.editor();
        IDocument document = editor.getDocumentProvider().getDocument(editor.getEditorInput());
        try {
            ISelection line = new TextSelection(document, document.getLineOffset(place.line() - 1), 0);
            IToggleBreakpointsTarget target =
                    DebugUITools.getToggleBreakpointsTargetManager().getToggleBreakpointsTarget(editor, line);
            if (target == null || !target.canToggleLineBreakpoints(editor, line)) {
                throw new Problem(Messages.get("breakpoint.noDebugger", editor.getTitle()),
                        Messages.get("breakpoint.noDebugger.remedy"));
            }
            target.toggleLineBreakpoints(editor, line);
        } catch (BadLocationException e) {
            throw new Problem(e.toString(), "");
        } catch (CoreException e) {
            throw new Problem(e);
        }
    }

    static Optional<IMarker> at(Path file, int line) {
        return Arrays.stream(DebugPlugin.getDefault().getBreakpointManager().getBreakpoints())
                .map(IBreakpoint::getMarker)
                .filter(marker -> marker != null && marker.getAttribute(IMarker.LINE_NUMBER, 0) == line
                        && file.toString().equals(
                                marker.getAttribute(CDT_FILE, String.valueOf(marker.getResource().getLocation()))))
                .findFirst();
    }

    static Optional<IBreakpoint> of(IMarker marker) {
        return Optional.ofNullable(DebugPlugin.getDefault().getBreakpointManager().getBreakpoint(marker));
    }
}
