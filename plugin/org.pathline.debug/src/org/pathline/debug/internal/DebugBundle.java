package org.pathline.debug.internal;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.preference.IPreferenceStore;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.IActionBars;
import org.eclipse.ui.IEditorSite;
import org.eclipse.ui.IViewSite;
import org.eclipse.ui.IWorkbenchPart;
import org.eclipse.ui.PlatformUI;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Stored;

/** What all of this bundle shares: its name, its preferences and its kind of job. */
public final class DebugBundle {
    public static final String ID = "org.pathline.debug";
    /** Whether the workspace's projects are searched for the binaries of a launch. */
    public static final String SEARCHES_PROJECTS = "searchesProjects";
    /** How many functions, and how many lines, Hotspots lists. */
    public static final String HOTSPOT_COUNT = "hotspotCount";
    public static final IPreferenceStore PREFERENCES = Stored.preferences(ID);

    static {
        PREFERENCES.setDefault(SEARCHES_PROJECTS, true);
        PREFERENCES.setDefault(HOTSPOT_COUNT, 30);
    }

    /** Work that waits for a debugger. */
    public interface Work {
        void run(IProgressMonitor monitor) throws Problem;
    }

    private DebugBundle() {
    }

    /** Runs the work in a job that the user can cancel. Its name is also the title of its failure. */
    public static void start(String name, Work work) {
        new Job(name) {
            @Override
            protected IStatus run(IProgressMonitor monitor) {
                try {
                    work.run(monitor);
                } catch (Problem problem) {
                    problem.show(name);
                }
                return Status.OK_STATUS;
            }

            @Override
            public boolean belongsTo(Object family) {
                return ID.equals(family);
            }
        }.schedule();
    }

    public static void setHelp(Control control, String topic) {
        PlatformUI.getWorkbench().getHelpSystem().setHelp(control, ID + "." + topic);
    }

    /** Says in the status line why a command had nothing to do. */
    public static void remark(IWorkbenchPart part, String text) {
        IActionBars bars = part.getSite() instanceof IEditorSite editor ? editor.getActionBars()
                : ((IViewSite) part.getSite()).getActionBars();
        bars.getStatusLineManager().setMessage(Formats.withoutMnemonics(text));
    }
}
