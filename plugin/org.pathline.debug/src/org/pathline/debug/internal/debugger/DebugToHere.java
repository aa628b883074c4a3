package org.pathline.debug.internal.debugger;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

import org.eclipse.core.resources.IMarker;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.SubMonitor;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.core.model.IBreakpoint;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.contexts.ISuspendTrigger;
import org.eclipse.debug.ui.contexts.ISuspendTriggerListener;
import org.eclipse.ui.PlatformUI;
import org.pathline.core.View;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.SourceOpener;

/**
 * Runs a report's program in a debugger until it reaches a line. As with Run to Line, the breakpoint lasts until the
 * next stop, wherever that is: a hot line would otherwise stop every resume.
 */
final class DebugToHere {
    /** CDT inserts a breakpoint some time after it was made, and then counts that here. */
    private static final String CDT_INSERTIONS = "org.eclipse.cdt.debug.core.installCount";
    private static final Duration INSERTION_PATIENCE = Duration.ofSeconds(5);

    private final Path file;
    private final int line;
    private final Optional<Debuggee> selected = Debuggee.selected();

    private DebugToHere(SourceOpener.OpenLine place) {
        file = Inputs.pathOf(place.editor().getEditorInput()).orElseThrow();
        line = place.line();
    }

    /** Call on the user interface's thread. */
    static void start(Session report, SourceOpener.OpenLine place) {
        String title = Messages.get("debugToHere.title");
        report.loader(error -> Errors.show(title, error)).load(queries -> queries.run(View.INFO).get(0), info -> {
            try {
                new DebugToHere(place).start(DebugLaunches.forReport(report.path(), info.text("command")), place);
            } catch (Problem problem) {
                problem.show(title);
            }
        });
    }

    private void start(Optional<ILaunchConfiguration> configuration, SourceOpener.OpenLine place) throws Problem {
        Optional<Debuggee> running = selected.filter(debuggee -> configuration.isEmpty()
                || DebugLaunches.debugsSameProgram(debuggee.launch(), configuration.get()));
        if (running.isEmpty() && configuration.isEmpty()) {
            throw new Problem(Messages.get("debugToHere.noLaunch"), Messages.get("debugToHere.noLaunch.remedy"));
        }
        Optional<IBreakpoint> users = Breakpoints.at(file, line).flatMap(Breakpoints::of);
        boolean wasEnabled = users.isPresent() && users.get().getMarker().getAttribute(IBreakpoint.ENABLED, true);
        if (users.isEmpty()) {
            Breakpoints.toggle(place);
        }
        DebugBundle.start(Messages.get("debugToHere.title"), monitor -> {
            Debuggee.awaitFor(INSERTION_PATIENCE, () -> Breakpoints.at(file, line).flatMap(Breakpoints::of).isPresent(),
                    monitor);
            IBreakpoint breakpoint = Breakpoints.at(file, line).flatMap(Breakpoints::of).orElseThrow(
                    () -> new Problem(Messages.get("debugToHere.noBreakpoint", line, file.getFileName()), ""));
            try {
                try {
                    breakpoint.setEnabled(true);
                    if (running.isPresent()) {
                        resume(running.get(), breakpoint.getMarker(), monitor);
                    } else {
                        launch(configuration.get(), monitor);
                    }
                } finally {
                    restore(breakpoint, users.isPresent(), wasEnabled);
                }
            } catch (CoreException e) {
                throw new Problem(e);
            }
        });
    }

    private static void restore(IBreakpoint breakpoint, boolean isUsers, boolean wasEnabled) throws CoreException {
        if (!PlatformUI.isWorkbenchRunning() || !breakpoint.getMarker().exists()) {
            return;
        }
        if (isUsers) {
            breakpoint.setEnabled(wasEnabled);
        } else {
            breakpoint.delete();
        }
    }

    private static void resume(Debuggee debuggee, IMarker breakpoint, IProgressMonitor monitor) throws Problem {
        if (debuggee.isStopped()) {
            Debuggee.awaitFor(INSERTION_PATIENCE, () -> breakpoint.getAttribute(CDT_INSERTIONS, 1) > 0, monitor);
            debuggee.resume(monitor);
        }
        Debuggee.await(() -> debuggee.launch().isTerminated() || debuggee.isStopped(), monitor);
    }

    private static void launch(ILaunchConfiguration configuration, IProgressMonitor monitor) throws CoreException {
        ILaunchConfigurationWorkingCopy once = configuration.getWorkingCopy();
        once.setAttribute(Keys.CDT_STOPS_AT_MAIN, false);
        ILaunch launch = DebugUITools.buildAndLaunch(once, ILaunchManager.DEBUG_MODE, SubMonitor.convert(monitor));
        if (launch == null || monitor.isCanceled()) {
            return;
        }
        AtomicBoolean hasStopped = new AtomicBoolean();
        ISuspendTriggerListener listener = (any, context) -> hasStopped.set(true);
        Optional<ISuspendTrigger> trigger = Optional.ofNullable(Adapters.adapt(launch, ISuspendTrigger.class));
        trigger.ifPresent(each -> each.addSuspendTriggerListener(listener));
        Debuggee.await(() -> hasStopped.get() || launch.isTerminated() || !launch.hasChildren()
                || Arrays.stream(launch.getDebugTargets()).anyMatch(target -> new Debuggee(launch, target).isStopped()),
                monitor);
        trigger.ifPresent(each -> each.removeSuspendTriggerListener(listener));
    }
}
