package org.pathline.ui.internal.data;

import java.nio.file.Files;
import java.nio.file.Path;

import org.eclipse.core.runtime.IProgressMonitor;
import org.pathline.core.AnalysisRequest;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.core.Task;
import org.pathline.core.TaskEvent;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.editor.ReportEditor;

/** Analyses a recording, and opens its report as soon as that has names. */
public final class AnalysisJob extends TaskJob {
    private final AnalysisRequest request;
    private Runnable onOpen = () -> {};
    private boolean isShown;
    private CaptureJob capture;
    private volatile boolean hasFailed;

    AnalysisJob(AnalysisRequest request) {
        super(Messages.get("analysis.job", Catalog.stem(request.input())), Messages.get("analysis.failed"), 1);
        this.request = request;
    }

    /** With the default options, into the workspace's folder of captures. */
    public static void analyze(Path recording) {
        new AnalysisJob(new AnalysisRequest(recording, Catalog.freeReport(Captures.folder(), recording))).start();
    }

    /** Runs on the user interface's thread, as soon as the report has an editor. */
    void onOpen(Runnable listener) {
        onOpen = listener;
    }

    /** Says whose live view this is. */
    void accompany(CaptureJob recording) {
        capture = recording;
    }

    boolean hasFailed() {
        return hasFailed;
    }

    /** Whether an analysis that is under way reads or writes the file. */
    public static boolean uses(Path path) {
        return running().stream().anyMatch(job -> job instanceof AnalysisJob analysis
                && (analysis.request.input().equals(path) || analysis.request.output().equals(path)));
    }

    @Override
    protected void work(IProgressMonitor monitor) throws PathlineException {
        try {
            follow(Task.start(request), monitor);
        } catch (PathlineException e) {
            hasFailed = true;
            if (capture == null || capture.ended().isDone()) {
                throw e;
            }
            throw new PathlineException(e.code(), Messages.get("analysis.live.failed", Errors.sentence(e.getMessage())),
                    e.remedy());
        }
    }

    @Override
    protected void reached(TaskEvent.Kind stage) {
        // A live view that the user has closed comes back as the full report.
        boolean isDue = stage == TaskEvent.Kind.FINISHED && request.follows()
                && ReportEditor.showing(request.output()).isEmpty();
        if (isShown && !isDue) {
            ReportEditor.showing(request.output()).forEach(ReportEditor::reload);
        } else {
            isShown = true;
            filesChanged();
            Captures.open(request.output());
            onOpen.run();
        }
    }

    @Override
    protected void failed() {
        if (!Files.exists(request.output())) {
            Captures.closeEditors(request.output());
        }
    }
}
