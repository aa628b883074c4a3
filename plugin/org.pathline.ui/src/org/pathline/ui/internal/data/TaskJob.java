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
import org.pathline.core.FileNames;
import org.pathline.core.PathlineException;
import org.pathline.core.Task;
import org.pathline.core.TaskEvent;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** Runs a capture or an analysis to its end, and passes on what it says. Cancelling the job discards the result. */
public abstract class TaskJob extends Job {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final int STEPS_OF_A_TASK = 1000;

    private static final Set<TaskJob> RUNNING = new CopyOnWriteArraySet<>();
    private static final ListenerList<Runnable> LISTENERS = new ListenerList<>();

    private static final AtomicInteger CHANGES = new AtomicInteger();

    private final String failureTitle;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean isStopWanted;
    private final int analyses;
    private volatile TaskEvent progress;
    private volatile int steps;
    private int tasksDone;

    /** It runs so many analyses, one after the other. With none, it has no known end. */
    protected TaskJob(String name, String failureTitle, int analyses) {
        super(name);
        this.analyses = analyses;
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

    /** One line about the latest progress: for an analysis, its stage and image. */
    protected String describe(TaskEvent event) {
        return Formats.join(event.text(), Formats.printable(event.detail()));
    }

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

    /** How far it has come, from 0 to 1. It never falls. */
    public final double share() {
        return steps / (double) (Math.max(1, analyses) * STEPS_OF_A_TASK);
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
        monitor.beginTask(getName(), analyses == 0 ? IProgressMonitor.UNKNOWN : analyses * STEPS_OF_A_TASK);
        try {
            FileNames.check(Captures.folder().toString());
            Files.createDirectories(Captures.folder());
            work(monitor);
            return Status.OK_STATUS;
        } catch (PathlineException e) {
            // First, so that no report whose file is gone stays open behind the message.
            Activator.later(this::failed);
            Errors.show(failureTitle, e);
        } catch (IOException e) {
            Errors.show(failureTitle, Messages.get("job.noFolder", e), Messages.get("job.noFolder.remedy"));
        }
        return Status.CANCEL_STATUS;
    }

    /** Polls the task to its end, and closes it. */
    protected final void follow(Task task, IProgressMonitor monitor) throws PathlineException {
        try (task) {
            poll(task, monitor);
        }
        tasksDone++;
        moveTo(0, monitor);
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
        if (event.total() > 0) {
            moveTo((double) event.done() / event.total(), monitor);
        }
        if (before == null || !before.text().equals(event.text())) {
            CHANGES.incrementAndGet();
        }
        announce();
    }

    private void moveTo(double shareOfTask, IProgressMonitor monitor) {
        int reached = (int) ((tasksDone + shareOfTask) * STEPS_OF_A_TASK);
        if (analyses > 0 && reached > steps) {
            monitor.worked(reached - steps);
            steps = reached;
        }
    }

    private static void announce() {
        Activator.later(() -> LISTENERS.forEach(Runnable::run));
    }
}
