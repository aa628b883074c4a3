package org.pathline.ui.internal.data;

import org.pathline.core.CaptureRequest;
import org.pathline.core.Catalog;
import org.pathline.core.PathlineException;
import org.pathline.core.Task;
import org.pathline.core.TaskEvent;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** Records a capture, and then has it analysed. */
final class CaptureJob extends TaskJob {
    private final CaptureRequest request;

    CaptureJob(CaptureRequest request) {
        super(Messages.get("capture.job", Catalog.stem(request.output())), Messages.get("capture.failed"));
        this.request = request;
    }

    @Override
    protected Task startTask() throws PathlineException {
        return Task.start(request);
    }

    @Override
    protected void reached(TaskEvent.Kind stage) {
        if (stage == TaskEvent.Kind.FINISHED) {
            AnalysisJob.analyze(request.output());
        }
    }

    @Override
    protected void failed() {
        // What was recorded stays in the list, marked as incomplete.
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
