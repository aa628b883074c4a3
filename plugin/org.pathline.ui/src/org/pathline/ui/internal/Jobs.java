package org.pathline.ui.internal;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;

/** Short work that must stay off the user interface's thread. */
public final class Jobs {
    private Jobs() {
    }

    /** Not yet scheduled. It belongs to the bundle's family. */
    public static Job create(String name, Runnable work) {
        Job job = new Job(name) {
            @Override
            protected IStatus run(IProgressMonitor monitor) {
                work.run();
                return Status.OK_STATUS;
            }

            @Override
            public boolean belongsTo(Object family) {
                return family == Activator.JOB_FAMILY;
            }
        };
        job.setSystem(true);
        job.setPriority(Job.INTERACTIVE);
        return job;
    }

    public static Job start(String name, Runnable work) {
        Job job = create(name, work);
        job.schedule();
        return job;
    }
}
