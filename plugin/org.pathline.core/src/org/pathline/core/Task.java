package org.pathline.core;

import java.time.Duration;

import org.pathline.core.internal.Handle;
import org.pathline.core.internal.Native;

/** A capture or an analysis, running in a child process. One thread at a time may poll it. */
public final class Task implements AutoCloseable {
    private final Handle handle;

    private Task(long handle) throws PathlineException {
        this.handle = new Handle(handle);
    }

    public static Task start(CaptureRequest request) throws PathlineException {
        return new Task(Native.get().startCapture(request, Native.get().program()));
    }

    public static Task start(AnalysisRequest request) throws PathlineException {
        FileNames.check(request.input().toString());
        return new Task(Native.get().startAnalysis(request, Native.get().program()));
    }

    /** Waits for the next event. An exception means that the task is over. */
    public TaskEvent poll(Duration timeout) throws PathlineException {
        return Native.get().pollTask(handle.value(), (int) timeout.toMillis());
    }

    /** Ends a capture and keeps it. Keep polling until it has finished. */
    public void stop() throws PathlineException {
        Native.get().endTask(handle.value(), true);
    }

    /** Ends the task and discards what it wrote. */
    public void cancel() throws PathlineException {
        Native.get().endTask(handle.value(), false);
    }

    /** Stops the task if it still runs, and waits for its process. */
    @Override
    public void close() {
        handle.close();
    }
}
