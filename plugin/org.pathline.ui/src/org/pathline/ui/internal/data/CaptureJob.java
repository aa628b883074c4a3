package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.swt.SWT;
import org.pathline.core.Abilities;
import org.pathline.core.AnalysisRequest;
import org.pathline.core.Cancellation;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Catalog;
import org.pathline.core.FileNames;
import org.pathline.core.PathlineException;
import org.pathline.core.Task;
import org.pathline.core.TaskEvent;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.editor.LiveState;
import org.pathline.ui.internal.editor.ReportEditor;

/** Records a capture, and has it analysed meanwhile, so that its report fills in. */
public final class CaptureJob extends TaskJob {
    private final CaptureSettings settings;
    private final Cancellation connecting = new Cancellation();
    private volatile Path capture;
    private Consumer<String> onOutput = Output::print;
    private Consumer<TaskEvent> onEvent = event -> {};
    private volatile AnalysisJob analysis;
    private LiveState live;

    public CaptureJob(CaptureSettings settings) {
        this(settings, Catalog.freeCapture(Captures.folder(), usable(nameFor(settings))));
    }

    private CaptureJob(CaptureSettings settings, Path capture) {
        super(Messages.get("capture.job", Catalog.stem(capture)), Messages.get("capture.failed"), 0);
        this.settings = settings.applicable();
        this.capture = capture;
    }

    private static String usable(String name) {
        return FileNames.isUsable(name) ? name : name.replaceAll("\\P{ASCII}", "_");
    }

    private static String nameFor(CaptureSettings settings) {
        if (settings.isOn(Key.NAME)) {
            return settings.get(Key.NAME).replace('/', '_');
        }
        String[] words = DebugPlugin.parseArguments(settings.get(settings.isOn(Key.WAIT) ? Key.WAIT : Key.COMMAND));
        if (words.length == 0) {
            return settings.isOn(Key.PID) ? "process" : "system";
        }
        return Formats.fileName(words[0]).replaceAll("[^\\p{L}\\p{N}._+-]", "_");
    }

    /** Takes the command's output, on the job's thread, in place of Pathline's console. */
    public CaptureJob onOutput(Consumer<String> listener) {
        onOutput = listener;
        return this;
    }

    /** Hears of every event, on the job's thread. */
    public CaptureJob onEvent(Consumer<TaskEvent> listener) {
        onEvent = listener;
        return this;
    }

    /** It ends in .apc, once a gatord has answered. */
    public Path capture() {
        return capture;
    }

    public Path report() {
        return capture.resolveSibling(Catalog.stem(capture) + Catalog.REPORT_SUFFIX);
    }

    /** Ends the capture, and keeps neither it nor its report. */
    public void discard() {
        cancel();
    }

    /** Does so once the user has agreed. The capture goes on while the question is open. */
    void askToDiscard() {
        if (MessageDialog.open(MessageDialog.CONFIRM, Prompts.shell(), Messages.get("capture.discard.title"),
                Formats.withoutMnemonics(Messages.get("capture.discard.question", Catalog.stem(capture))), SWT.NONE,
                Messages.get("capture.discard.yes"), Messages.get("capture.discard.no")) == 0) {
            discard();
            ended().thenAccept(isKept -> {
                if (isKept) {
                    deleteFiles();
                }
            });
        }
    }

    /** For a capture that ended by itself before it could be discarded. */
    private void deleteFiles() {
        if (analysis != null) {
            analysis.cancel();
            analysis.ended().thenRun(() -> Activator.later(() -> Captures.delete(List.of(capture, report()))));
        }
    }

    @Override
    protected void work(IProgressMonitor monitor) throws PathlineException {
        try {
            Access.reach(settings, this::discard, monitor::isCanceled, request -> {
                prepare(Abilities.ask(request, connecting));
                follow(Task.start(request.output(capture)), monitor);
                return null;
            });
        } finally {
            if (monitor.isCanceled() && analysis != null) {
                analysis.cancel();
            }
            Activator.later(() -> showLive(null));
        }
    }

    /** gatord needs no command, because its own command line says what it profiles. */
    private void prepare(Abilities daemon) throws PathlineException {
        if (!daemon.isGatord() && settings.scope() == CaptureSettings.Scope.COMMAND && !settings.isOn(Key.COMMAND)) {
            throw new PathlineException(PathlineException.Code.ARGUMENT, Messages.get("capture.noCommand"),
                    Messages.get("capture.noCommand.remedy"));
        }
        capture = capture.resolveSibling(Catalog.stem(capture) + daemon.suffix());
    }

    @Override
    protected void canceling() {
        connecting.request();
    }

    @Override
    public void stop() {
        super.stop();
        connecting.request();
    }

    @Override
    protected void heard(TaskEvent event) {
        boolean isProgress = event.kind() == TaskEvent.Kind.PROGRESS;
        if (event.kind() == TaskEvent.Kind.OUTPUT) {
            onOutput.accept(event.text());
        } else if (isProgress ? analysis == null && event.elapsedNs() > 0
                : event.kind() == TaskEvent.Kind.FINISHED && (analysis == null || analysis.hasFailed())) {
            analyze();
        }
        if (isProgress) {
            LiveState state = new LiveState(event.elapsedNs(), event.bytes(), event.samples(), event.lost(), this::stop,
                    this::askToDiscard);
            Activator.later(() -> showLive(state));
        }
        onEvent.accept(event);
    }

    private void analyze() {
        analysis = new AnalysisJob(new AnalysisRequest(capture, report()).follow()
                .images(settings.all(Key.IMAGE).toArray(String[]::new)).sysroot(settings.get(Key.SYSROOT)));
        // Else the first moments would show as a finished report, with its warnings.
        analysis.onOpen(() -> {
            if (live != null) {
                showLive(live);
            }
        });
        analysis.accompany(this);
        analysis.start();
    }

    private void showLive(LiveState state) {
        live = state;
        ReportEditor.showing(report()).forEach(editor -> editor.showLive(state));
    }

    @Override
    protected String describe(TaskEvent event) {
        if (event.elapsedNs() == 0) {
            return event.text();
        }
        return Formats.join(Formats.seconds(event.elapsedNs() / 1e9),
                Messages.get("format.samples", Formats.count(event.samples())),
                Formats.size(event.bytes()),
                event.lost() == 0 ? "" : Messages.get("capture.lost", Formats.count(event.lost())));
    }
}
