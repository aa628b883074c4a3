package org.pathline.debug.internal.debugger;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.TaskEvent;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.launch.Configuration;
import org.pathline.debug.internal.launch.Origins;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.data.CaptureJob;

/** A capture of a program that is being debugged. It only ever asks the debugger to resume, and only if told to. */
final class Attachment {
    /** Those under way, by the debugger's launch. */
    private static final Map<ILaunch, Attachment> ALL = new ConcurrentHashMap<>();

    private final Debuggee debuggee;
    private volatile boolean isStopWanted;
    private volatile boolean isRecording;

    private Attachment(Debuggee debuggee) {
        this.debuggee = debuggee;
    }

    static boolean exists(Debuggee debuggee) {
        return ALL.containsKey(debuggee.launch());
    }

    /** Ends the capture and keeps it. The program goes on as it was. */
    static void stop(Debuggee debuggee) {
        Optional.ofNullable(ALL.get(debuggee.launch())).ifPresent(attachment -> attachment.isStopWanted = true);
    }

    /** {@code onEnd} runs on the user interface's thread. */
    static void start(Debuggee debuggee, boolean toNextStop, Runnable onEnd) {
        Attachment attachment = new Attachment(debuggee);
        if (ALL.putIfAbsent(debuggee.launch(), attachment) != null) {
            return;
        }
        DebugBundle.start(toNextStop ? Messages.get("attach.toNextStop") : Messages.get("attach.title"), monitor -> {
            try {
                attachment.run(toNextStop, monitor);
            } finally {
                ALL.remove(debuggee.launch());
                Activator.later(onEnd);
            }
        });
    }

    private CaptureJob createJob() throws Problem {
        ILaunchConfiguration saved = debuggee.launch().getLaunchConfiguration();
        CaptureSettings settings = CaptureSettings.DEFAULT;
        Optional<Path> program = Optional.empty();
        if (saved != null) {
            Configuration configuration = new Configuration(saved);
            settings = configuration.settings();
            program = configuration.localProgram();
        }
        String pid = Pids.of(debuggee, program, Configuration.isRemote(settings));
        CaptureJob job = new CaptureJob(settings.with(Key.PID, pid));
        if (saved != null) {
            Origins.remember(job.capture(), saved);
        }
        return job;
    }

    private void run(boolean toNextStop, IProgressMonitor monitor) throws Problem {
        if (toNextStop && !debuggee.isStopped()) {
            throw new Problem(Messages.get("attach.notStopped"), Messages.get("attach.notStopped.remedy"));
        }
        CaptureJob job = createJob();
        job.onEvent(
                event -> isRecording |= event.kind() == TaskEvent.Kind.PROGRESS && event.text().equals("Recording"));
        job.start();
        BooleanSupplier isOver = () -> isStopWanted || job.ended().isDone() || debuggee.launch().isTerminated();
        try {
            // Nothing that the program does may be missed, so it stays where it is unless the capture runs.
            if (toNextStop && Debuggee.await(() -> isRecording || isOver.getAsBoolean(), monitor)
                    && !isOver.getAsBoolean() && debuggee.isStopped()) {
                debuggee.resume(monitor);
            }
            Debuggee.await(() -> isOver.getAsBoolean() || toNextStop && debuggee.isStopped(), monitor);
        } finally {
            job.stop();
        }
    }
}
