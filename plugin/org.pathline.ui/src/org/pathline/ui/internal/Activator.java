package org.pathline.ui.internal;

import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.widgets.Display;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.plugin.AbstractUIPlugin;
import org.osgi.framework.BundleContext;
import org.pathline.core.internal.Native;
import org.pathline.ui.internal.data.TaskJob;

/** The bundle's life cycle, and where it keeps its settings. */
public final class Activator extends AbstractUIPlugin {
    public static final String ID = "org.pathline.ui";
    /** Every job of this bundle belongs to it. */
    public static final Object JOB_FAMILY = new Object();

    @Override
    public void start(BundleContext context) throws Exception {
        super.start(context);
        if (PlatformUI.isWorkbenchRunning()) {
            Native.forbid(PlatformUI.getWorkbench().getDisplay().getThread());
            later(Stored::claim);
        }
    }

    @Override
    public void stop(BundleContext context) throws Exception {
        TaskJob.stopAll();
        Job.getJobManager().join(JOB_FAMILY, null);
        super.stop(context);
    }

    /** Runs on the user interface's thread, unless the workbench has closed by then. */
    public static void later(Runnable action) {
        if (!PlatformUI.isWorkbenchRunning()) {
            return;
        }
        Display display = PlatformUI.getWorkbench().getDisplay();
        if (!display.isDisposed()) {
            display.asyncExec(() -> {
                if (!PlatformUI.getWorkbench().isClosing()) {
                    action.run();
                }
            });
        }
    }
}
