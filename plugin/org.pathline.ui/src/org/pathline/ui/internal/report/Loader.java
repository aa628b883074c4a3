package org.pathline.ui.internal.report;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

import org.eclipse.core.runtime.jobs.Job;
import org.pathline.core.Cancellation;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;

/** Runs one part of the screen's queries in a job. A new request supersedes those before it. */
public final class Loader {
    /** Runs off the user interface's thread. */
    public interface Work<T> {
        T run(Queries queries) throws PathlineException;
    }

    private final Session session;
    private final Consumer<PathlineException> onError;
    private final AtomicReference<Runnable> pending = new AtomicReference<>();
    private final Job job;
    private Cancellation latest = new Cancellation();

    Loader(Session session, Consumer<PathlineException> onError) {
        this.session = session;
        this.onError = onError;
        job = Jobs.create(Messages.get("job.query"),
                () -> Optional.ofNullable(pending.getAndSet(null)).ifPresent(Runnable::run));
    }

    /** Call on the user interface's thread. The result arrives there, unless it has been superseded. */
    public <T> void load(Work<T> work, Consumer<T> onResult) {
        latest.request();
        latest = new Cancellation();
        session.setBusy(this, true);
        Queries queries = session.queries(latest);
        pending.set(() -> {
            try {
                T result = work.run(queries);
                deliver(queries, () -> onResult.accept(result));
            } catch (PathlineException e) {
                deliver(queries, () -> {
                    if (!e.isCancellation()) {
                        onError.accept(e);
                    }
                });
            }
        });
        job.schedule();
    }

    public void cancel() {
        latest.request();
        session.setBusy(this, false);
    }

    private void deliver(Queries queries, Runnable action) {
        Activator.later(() -> {
            if (!queries.cancellation().isRequested() && session.isCurrent(queries)) {
                action.run();
            }
            if (queries.cancellation() == latest) {
                session.setBusy(this, false);
            }
        });
    }
}
