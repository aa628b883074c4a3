package org.pathline.ui.internal.data;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicInteger;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.ListenerList;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.IJobChangeEvent;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.core.runtime.jobs.JobChangeAdapter;
import org.pathline.core.PathlineException;
import org.pathline.core.Task;
import org.pathline.core.TaskEvent;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Messages;

/** Runs a capture or an analysis to its end, and passes on what it says. Cancelling the job discards the result. */
public abstract class TaskJob extends Job {
    private static final Duration POLL = Duration.ofMillis(100);

    private static final Set<TaskJob> RUNNING = new CopyOnWriteArraySet<>();
    private static final ListenerList<Runnable> LISTENERS = new ListenerList<>();

    private static final AtomicInteger CHANGES = new AtomicInteger();

    private final String failureTitle;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean isStopWanted;
    private volatile TaskEvent progress;

    protected TaskJob(String name, String failureTitle) {
        super(name);
        this.failureTitle = failureTitle;
    }

    public static List<TaskJob> running() {
        return List.copyOf(RUNNING);
    }

    /** They hear, on the user interface's thread, when a job starts, makes progress or ends. */
    public static ListenerList<Runnable> listeners() {
        return LISTENERS;
    }

    /** Grows whenever a job reaches a new stage or ends, and so the files may have changed. */
    static int changes() {
        return CHANGES.get();
    }

    /** Has the captures listed again. Callable from any thread. */
    static void filesChanged() {
        CHANGES.incrementAndGet();
        announce();
    }

    /** Captures are kept. */
    public static void stopAll() {
        RUNNING.forEach(TaskJob::stop);
    }

    /** Starts the task, and has it {@link #follow followed}. */
    protected abstract void work(IProgressMonitor monitor) throws PathlineException;

    /** For every event, on the job's thread. */
    protected void heard(TaskEvent event) {
        if (event.kind() == TaskEvent.Kind.OUTPUT) {
            Output.print(event.text());
        }
    }

    /** For the events READABLE and FINISHED. Runs on the user interface's thread. */
    protected void reached(TaskEvent.Kind stage) {
    }

    /** One line about the latest progress. */
    protected abstract String describe(TaskEvent event);

    /** The task has failed or was cancelled. Runs on the user interface's thread. */
    protected void failed() {
    }

    public final void start() {
        RUNNING.add(this);
        addJobChangeListener(new JobChangeAdapter() {
            @Override
            public void done(IJobChangeEvent event) {
                RUNNING.remove(TaskJob.this);
                filesChanged();
                ended.complete(event.getResult().isOK());
            }
        });
        schedule();
        announce();
    }

    /** Ends a capture and keeps it. An analysis is cancelled. */
    public void stop() {
        isStopWanted = true;
    }

    /** Tells, on any thread, whether the job succeeded. */
    public final CompletableFuture<Boolean> ended() {
        return ended;
    }

    public final Optional<TaskEvent> progress() {
        return Optional.ofNullable(progress);
    }

    public final String status() {
        TaskEvent latest = progress;
        return latest == null ? Messages.get("job.starting") : describe(latest);
    }

    @Override
    public final boolean belongsTo(Object family) {
        return family == Activator.JOB_FAMILY;
    }

    @Override
    protected final IStatus run(IProgressMonitor monitor) {
        // A capture has no known end, and the stages of an analysis no known weights.
        monitor.beginTask(getName(), IProgressMonitor.UNKNOWN);
        try {
            Files.createDirectories(Captures.folder());
            work(monitor);
            return Status.OK_STATUS;
        } catch (PathlineException e) {
            Errors.show(failureTitle, e);
        } catch (IOException e) {
            Errors.show(failureTitle, Messages.get("job.noFolder", e), Messages.get("job.noFolder.remedy"));
        }
        Activator.later(this::failed);
        return Status.CANCEL_STATUS;
    }

    /** Polls the task to its end, and closes it. */
    protected final void follow(Task task, IProgressMonitor monitor) throws PathlineException {
        try (task) {
            poll(task, monitor);
        }
    }

    private void poll(Task task, IProgressMonitor monitor) throws PathlineException {
        boolean isStopping = false;
        TaskEvent.Kind kind = TaskEvent.Kind.QUIET;
        while (kind != TaskEvent.Kind.FINISHED) {
            if (monitor.isCanceled()) {
                task.cancel();
            } else if (isStopWanted && !isStopping) {
                isStopping = true;
                task.stop();
            }
            TaskEvent event = task.poll(POLL);
            kind = event.kind();
            heard(event);
            switch (kind) {
                case PROGRESS -> advance(event, monitor);

                case WARNING -> Output.warn(Errors.describe(event.text(), event.detail(), " "));
                case READABLE, FINISHED -> Activator.later(() -> reached(event.kind()));
                default -> {
                }
            }
        }
    }

    private void advance(TaskEvent event, IProgressMonitor monitor) {
        TaskEvent before = progress;
        progress = event;
        monitor.subTask(describe(event));
        if (before == null || !before.text().equals(event.text())) {
            CHANGES.incrementAndGet();
        }
        announce();
    }

    private static void announce() {
        Activator.later(() -> LISTENERS.forEach(Runnable::run));
    }
}
