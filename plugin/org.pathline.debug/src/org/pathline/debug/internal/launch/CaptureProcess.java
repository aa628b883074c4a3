package org.pathline.debug.internal.launch;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import org.eclipse.core.runtime.ListenerList;
import org.eclipse.core.runtime.PlatformObject;
import org.eclipse.core.runtime.Status;
import org.eclipse.debug.core.DebugEvent;
import org.eclipse.debug.core.DebugException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.IStreamListener;
import org.eclipse.debug.core.model.IFlushableStreamMonitor;
import org.eclipse.debug.core.model.IProcess;
import org.eclipse.debug.core.model.IStreamMonitor;
import org.eclipse.debug.core.model.IStreamsProxy;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.ui.internal.data.CaptureJob;

/** A capture as the Debug view and the Console see it. Terminating it ends the capture, and keeps it. */
final class CaptureProcess extends PlatformObject implements IProcess, IStreamsProxy {
    private final ILaunch launch;
    private final CaptureJob job;
    private final String label;
    private final Map<String, String> attributes = new ConcurrentHashMap<>();
    private final OutputMonitor output = new OutputMonitor();
    private volatile boolean isTerminated;
    private volatile boolean isKept;

    CaptureProcess(ILaunch launch, CaptureJob job, String label) {
        this.launch = launch;
        this.job = job;
        this.label = label;
    }

    void start() {
        attributes.put(ATTR_PROCESS_TYPE, DebugBundle.ID);
        attributes.put(DebugPlugin.ATTR_LAUNCH_TIMESTAMP, Long.toString(System.currentTimeMillis()));
        launch.addProcess(this);
        fire(DebugEvent.CREATE);
        job.onOutput(output::append);
        job.ended().thenAccept(wasKept -> {
            isKept = wasKept;
            isTerminated = true;
            fire(DebugEvent.TERMINATE);
        });
        job.start();
    }

    private void fire(int kind) {
        DebugPlugin plugin = DebugPlugin.getDefault();
        if (plugin != null) {
            plugin.fireDebugEventSet(new DebugEvent[]{new DebugEvent(this, kind)});
        }
    }

    @Override
    public boolean canTerminate() {
        return !isTerminated;
    }

    @Override
    public boolean isTerminated() {
        return isTerminated;
    }

    @Override
    public void terminate() {
        job.stop();
    }

    @Override
    public String getLabel() {
        return label;
    }

    @Override
    public ILaunch getLaunch() {
        return launch;
    }

    @Override
    public IStreamsProxy getStreamsProxy() {
        return this;
    }

    @Override
    public void setAttribute(String key, String value) {
        attributes.compute(key, (any, old) -> value);
    }

    @Override
    public String getAttribute(String key) {
        return attributes.get(key);
    }

    /** That of the capture. How the program ended is among the report's warnings. */
    @Override
    public int getExitValue() throws DebugException {
        if (!isTerminated) {
            throw new DebugException(Status.error(Messages.get("launch.running")));
        }
        return isKept ? 0 : 1;
    }

    @Override
    public IStreamMonitor getOutputStreamMonitor() {
        return output;
    }

    /** The capture relays both streams as one. */
    @Override
    public IStreamMonitor getErrorStreamMonitor() {
        return null;
    }

    @Override
    public void write(String input) {
        // A profiled program reads from /dev/null.
    }

    @Override
    public <T> T getAdapter(Class<T> type) {
        return Stream.of(this, launch, launch.getLaunchConfiguration()).filter(type::isInstance).map(type::cast)
                .findFirst().orElseGet(() -> super.getAdapter(type));
    }

    /** Keeps the output until a console takes it over. */
    private static final class OutputMonitor implements IFlushableStreamMonitor {
        private static final int MOST_KEPT = 1 << 20;

        private final ListenerList<IStreamListener> listeners = new ListenerList<>();
        private final StringBuilder contents = new StringBuilder();
        private boolean isBuffered = true;

        synchronized void append(String text) {
            if (isBuffered && contents.length() < MOST_KEPT) {
                contents.append(text);
            }
            listeners.forEach(listener -> listener.streamAppended(text, this));
        }

        @Override
        public void addListener(IStreamListener listener) {
            listeners.add(listener);
        }

        @Override
        public void removeListener(IStreamListener listener) {
            listeners.remove(listener);
        }

        @Override
        public synchronized String getContents() {
            return contents.toString();
        }

        @Override
        public synchronized void flushContents() {
            contents.setLength(0);
        }

        @Override
        public synchronized void setBuffered(boolean value) {
            isBuffered = value;
        }

        @Override
        public synchronized boolean isBuffered() {
            return isBuffered;
        }
    }
}
