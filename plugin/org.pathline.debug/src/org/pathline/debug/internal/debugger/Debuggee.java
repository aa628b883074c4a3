package org.pathline.debug.internal.debugger;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.IAdaptable;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.core.commands.IEnabledStateRequest;
import org.eclipse.debug.core.commands.IResumeHandler;
import org.eclipse.debug.core.model.IStackFrame;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.ui.PlatformUI;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;

/**
 * A program in a debugger, known by what is selected of it in the Debug view. It works through the platform's
 * commands, which CDT implements too. Its methods wait for the debugger, so call them in a job.
 */
public record Debuggee(ILaunch launch, Object element) {
    static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration RESUME_LAG = Duration.ofMillis(500);
    private static final Duration POLL = Duration.ofMillis(40);

    /** What the Debug view has selected, if that is being debugged. */
    public static Optional<Debuggee> selected() {
        IAdaptable element = DebugUITools.getDebugContext();
        ILaunch launch = Adapters.adapt(element, ILaunch.class);
        boolean isDebugged =
                launch != null && launch.getLaunchMode().equals(ILaunchManager.DEBUG_MODE) && !launch.isTerminated();
        // A frame does not outlive a resume.
        return isDebugged
                ? Optional.of(new Debuggee(launch, element instanceof IStackFrame frame ? frame.getThread() : element))
                : Optional.empty();
    }

    /** Waits until the condition holds, and tells whether it does. It gives up when the job or the workbench ends. */
    static boolean await(BooleanSupplier condition, IProgressMonitor monitor) {
        while (!condition.getAsBoolean()) {
            if (monitor.isCanceled() || !PlatformUI.isWorkbenchRunning()) {
                return false;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return true;
    }

    static void awaitFor(Duration longest, BooleanSupplier condition, IProgressMonitor monitor) {
        long deadlineNs = System.nanoTime() + longest.toNanos();
        await(() -> condition.getAsBoolean() || System.nanoTime() > deadlineNs, monitor);
    }

    /** Whether it could be resumed. CDT's ISuspendResume always says so, and it sends no debug events. */
    boolean isStopped() {
        return send(IResumeHandler::canExecute).filter(request -> request.isEnabled).isPresent();
    }

    public void resume(IProgressMonitor monitor) throws Problem {
        Request request = send(IResumeHandler::execute).orElseThrow(
                () -> new Problem(Messages.get("debugger.silent"), Messages.get("debugger.silent.remedy")));
        if (request.status != null && request.status.matches(IStatus.ERROR)) {
            throw new Problem(request.status.getMessage(), Messages.get("debugger.silent.remedy"));
        }
        // A debugger may answer before it counts as running. If it has stopped again by now, waiting costs nothing.
        awaitFor(RESUME_LAG, () -> !isStopped(), monitor);
    }

    /** Nothing if the debugger has gone, throws or does not answer. */
    private Optional<Request> send(BiConsumer<IResumeHandler, Request> command) {
        Request request = new Request();
        CompletableFuture.runAsync(
                () -> command.accept((IResumeHandler) DebugPlugin.getAdapter(element, IResumeHandler.class), request))
                .exceptionally(failure -> {
                    request.answer.complete(null);
                    return null;
                });
        return Optional.ofNullable(
                request.answer.completeOnTimeout(null, PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join());
    }

    private final class Request implements IEnabledStateRequest {
        private final CompletableFuture<Request> answer = new CompletableFuture<>();
        private volatile boolean isEnabled;
        private volatile IStatus status;

        @Override
        public Object[] getElements() {
            return new Object[]{element};
        }

        @Override
        public void setEnabled(boolean value) {
            isEnabled = value;
        }

        @Override
        public IStatus getStatus() {
            return status;
        }

        @Override
        public void setStatus(IStatus value) {
            status = value;
        }

        @Override
        public void done() {
            answer.complete(this);
        }

        @Override
        public void cancel() {
            answer.complete(null);
        }

        @Override
        public boolean isCanceled() {
            return false;
        }
    }
}
