package org.pathline.tests;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IMarkerDelta;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Platform;
import org.eclipse.core.runtime.SafeRunner;
import org.eclipse.debug.core.DebugEvent;
import org.eclipse.debug.core.DebugException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.model.DebugElement;
import org.eclipse.debug.core.model.IBreakpoint;
import org.eclipse.debug.core.model.IDebugTarget;
import org.eclipse.debug.core.model.IMemoryBlock;
import org.eclipse.debug.core.model.IProcess;
import org.eclipse.debug.core.model.ISourceLocator;
import org.eclipse.debug.core.model.IStackFrame;
import org.eclipse.debug.core.model.IThread;
import org.eclipse.debug.core.model.LaunchConfigurationDelegate;
import org.eclipse.debug.ui.ISourcePresentation;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.part.FileEditorInput;
import org.pathline.debug.internal.launch.Keys;

/** A small debugger with the platform's own debug model, on real gdb. It has one thread, with one frame. */
public final class Gdb extends DebugElement implements IDebugTarget {
    static final String TYPE = "org.pathline.tests.gdb";
    private static final Pattern STARTED = Pattern.compile("=thread-group-started.*pid=\"(\\d+)\"");
    private static final Pattern STOPPED = Pattern.compile("\\*stopped.*func=\"(\\w+)\".*line=\"(\\d+)\"");

    private final ILaunch launch;
    private final ProcessHandle gdb;
    private final IProcess process;
    private final IThread thread = imitate(IThread.class, Map.of("getName", () -> "main", "hasStackFrames",
            this::isSuspended, "getStackFrames", this::frames, "getTopStackFrame", () -> this.frame));
    private final StringBuilder output = new StringBuilder();
    private volatile IStackFrame frame;

    /** Launches a configuration with CDT's attributes. */
    public static final class Delegate extends LaunchConfigurationDelegate {
        @Override
        public void launch(ILaunchConfiguration configuration, String mode, ILaunch launch, IProgressMonitor monitor)
                throws CoreException {
            Process gdb = DebugPlugin.exec(new String[]{"gdb", "-q", "-nx", "--interpreter=mi", "--args", Phases.NAME,
                    configuration.getAttribute(Keys.CDT.arguments(), "")}, Phases.folder().toFile());
            launch.setSourceLocator(new Sources());
            new Gdb(launch, gdb).start();
        }
    }

    private static final class Sources implements ISourceLocator, ISourcePresentation {
        @Override
        public Object getSourceElement(IStackFrame any) {
            return Phases.source();
        }

        @Override
        public IEditorInput getEditorInput(Object file) {
            return new FileEditorInput((IFile) file);
        }

        @Override
        public String getEditorId(IEditorInput input, Object file) {
            return "org.eclipse.ui.DefaultTextEditor";
        }
    }

    private Gdb(ILaunch launch, Process gdb) {
        super(null);
        this.launch = launch;
        this.gdb = gdb.toHandle();
        process = DebugPlugin.newProcess(launch, gdb, "gdb");
    }

    private void start() throws DebugException {
        process.getStreamsProxy().getOutputStreamMonitor().addListener((text, monitor) -> {
            output.append(text);
            for (int end = output.indexOf("\n"); end >= 0; end = output.indexOf("\n")) {
                hear(output.substring(0, end));
                output.delete(0, end + 1);
            }
        });
        launch.addDebugTarget(this);
        run("-exec-run");
    }

    private void hear(String line) {
        Matcher started = STARTED.matcher(line);
        Matcher stopped = STOPPED.matcher(line);
        if (started.lookingAt()) {
            process.setAttribute(IProcess.ATTR_PROCESS_ID, started.group(1));
        } else if (stopped.lookingAt()) {
            frame = imitate(IStackFrame.class, Map.of("getName", () -> stopped.group(1), "getThread", () -> thread,
                    "getLineNumber", () -> Integer.valueOf(stopped.group(2))));
            fireEvent(new DebugEvent(thread, DebugEvent.SUSPEND, DebugEvent.BREAKPOINT));
        } else if (line.startsWith("=thread-group-exited")) {
            SafeRunner.run(() -> send("-gdb-exit"));
        }
    }

    /** An element that gives these answers, and otherwise those of the target, or none. */
    private <T> T imitate(Class<T> type, Map<String, Callable<Object>> answers) {
        return type.cast(
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[]{type}, (self, method, arguments) -> {
                    Class<?> result = method.getReturnType();
                    if (answers.containsKey(method.getName())) {
                        return answers.get(method.getName()).call();
                    } else if (method.getName().equals("equals")) {
                        return self == arguments[0];
                    } else if (method.getName().equals("getAdapter")) {
                        return arguments[0] == ILaunch.class ? launch
                                : Platform.getAdapterManager().getAdapter(self, (Class<?>) arguments[0]);
                    } else if (method.getDeclaringClass().isInstance(this)) {
                        return method.invoke(this, arguments);
                    }
                    return result.isArray() ? Array.newInstance(result.getComponentType(), 0)
                            : result == int.class ? (Object) (-1) : result == boolean.class ? (Object) false : null;
                }));
    }

    private IStackFrame[] frames() {
        return Stream.ofNullable(frame).toArray(IStackFrame[]::new);
    }

    private void send(String command) throws DebugException {
        try {
            process.getStreamsProxy().write(command + "\n");
        } catch (IOException e) {
            requestFailed(command, e);
        }
    }

    private void run(String command) throws DebugException {
        send("-break-delete");
        for (IBreakpoint breakpoint : DebugPlugin.getDefault().getBreakpointManager().getBreakpoints()) {
            send("-break-insert phases.c:" + breakpoint.getMarker().getAttribute(IMarker.LINE_NUMBER, 0));
        }
        send(command);
    }

    @Override
    public void resume() throws DebugException {
        frame = null;
        fireEvent(new DebugEvent(thread, DebugEvent.RESUME, DebugEvent.CLIENT_REQUEST));
        run("-exec-continue");
    }

    @Override
    public boolean isSuspended() {
        return frame != null && !isTerminated();
    }

    @Override
    public boolean canResume() {
        return isSuspended();
    }

    @Override
    public void terminate() {
        // Process.destroy would close the streams under their readers, which log that.
        gdb.destroy();
    }

    @Override
    public boolean isTerminated() {
        return process.isTerminated();
    }

    @Override
    public boolean canTerminate() {
        return !isTerminated();
    }

    @Override
    public IThread[] getThreads() {
        return isTerminated() ? new IThread[0] : new IThread[]{thread};
    }

    @Override
    public boolean hasThreads() {
        return !isTerminated();
    }

    @Override
    public IProcess getProcess() {
        return process;
    }

    @Override
    public ILaunch getLaunch() {
        return launch;
    }

    @Override
    public IDebugTarget getDebugTarget() {
        return this;
    }

    @Override
    public String getModelIdentifier() {
        return TYPE;
    }

    @Override
    public String getName() {
        return Phases.NAME;
    }

    @Override
    public boolean canSuspend() {
        return false;
    }

    @Override
    public void suspend() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean canDisconnect() {
        return false;
    }

    @Override
    public void disconnect() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isDisconnected() {
        return false;
    }

    @Override
    public boolean supportsStorageRetrieval() {
        return false;
    }

    @Override
    public IMemoryBlock getMemoryBlock(long address, long length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean supportsBreakpoint(IBreakpoint breakpoint) {
        return true;
    }

    @Override
    public void breakpointAdded(IBreakpoint breakpoint) {
        // They are all set anew at each resume.
    }

    @Override
    public void breakpointRemoved(IBreakpoint breakpoint, IMarkerDelta delta) {
        // See breakpointAdded.
    }

    @Override
    public void breakpointChanged(IBreakpoint breakpoint, IMarkerDelta delta) {
        // See breakpointAdded.
    }
}
