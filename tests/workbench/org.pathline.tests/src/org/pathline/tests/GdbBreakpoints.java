package org.pathline.tests;

import java.util.Map;
import java.util.Set;

import org.eclipse.core.resources.IMarker;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.IBreakpointManager;
import org.eclipse.debug.core.model.IBreakpoint;
import org.eclipse.debug.core.model.ILineBreakpoint;
import org.eclipse.debug.core.model.LineBreakpoint;
import org.eclipse.debug.ui.actions.IToggleBreakpointsTarget;
import org.eclipse.debug.ui.actions.IToggleBreakpointsTargetFactory;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.jface.viewers.ISelection;
import org.eclipse.ui.IWorkbenchPart;

/** Lets text editors set the breakpoints of {@link Gdb}, while a test wants that. */
public final class GdbBreakpoints implements IToggleBreakpointsTargetFactory, IToggleBreakpointsTarget {
    static volatile boolean isOffered;

    private static final class Line extends LineBreakpoint {
        Line(int line) throws CoreException {
            IMarker marker = Phases.source().createMarker(LINE_BREAKPOINT_MARKER);
            marker.setAttributes(Map.of(IMarker.LINE_NUMBER, line, ENABLED, true, PERSISTED, false));
            setMarker(marker);
        }

        @Override
        public String getModelIdentifier() {
            return Gdb.TYPE;
        }
    }

    @Override
    public void toggleLineBreakpoints(IWorkbenchPart part, ISelection selection) throws CoreException {
        int line = ((ITextSelection) selection).getStartLine() + 1;
        IBreakpointManager manager = DebugPlugin.getDefault().getBreakpointManager();
        for (IBreakpoint breakpoint : manager.getBreakpoints()) {
            if (((ILineBreakpoint) breakpoint).getLineNumber() == line) {
                breakpoint.delete();
                return;
            }
        }
        manager.addBreakpoint(new Line(line));
    }

    @Override
    public boolean canToggleLineBreakpoints(IWorkbenchPart part, ISelection selection) {
        return isOffered;
    }

    @Override
    public void toggleMethodBreakpoints(IWorkbenchPart part, ISelection selection) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean canToggleMethodBreakpoints(IWorkbenchPart part, ISelection selection) {
        return false;
    }

    @Override
    public void toggleWatchpoints(IWorkbenchPart part, ISelection selection) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean canToggleWatchpoints(IWorkbenchPart part, ISelection selection) {
        return false;
    }

    @Override
    public Set<String> getToggleTargets(IWorkbenchPart part, ISelection selection) {
        return isOffered ? Set.of(Gdb.TYPE) : Set.of();
    }

    @Override
    public String getDefaultToggleTarget(IWorkbenchPart part, ISelection selection) {
        return isOffered ? Gdb.TYPE : null;
    }

    @Override
    public IToggleBreakpointsTarget createToggleTarget(String id) {
        return this;
    }

    @Override
    public String getToggleTargetName(String id) {
        return id;
    }

    @Override
    public String getToggleTargetDescription(String id) {
        return id;
    }
}
