package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

import org.eclipse.core.resources.IMarker;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.NullProgressMonitor;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.DebugException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.core.model.IDebugTarget;
import org.eclipse.debug.core.model.IStackFrame;
import org.eclipse.debug.core.model.IThread;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.debug.ui.IDebugView;
import org.eclipse.jface.viewers.ISelection;
import org.eclipse.jface.viewers.TreePath;
import org.eclipse.jface.viewers.TreeSelection;
import org.eclipse.ui.texteditor.ITextEditor;
import org.junit.Test;
import org.pathline.core.TaskEvent;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.debugger.Debuggee;
import org.pathline.debug.internal.debugger.Frame;
import org.pathline.debug.internal.hotspots.HotspotsView;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.ui.internal.data.CaptureJob;
import org.pathline.ui.internal.data.TaskJob;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.timeline.Ruler;

/** The ways between a debugger and a profile. Each subclass runs them with one kind of debugger. */
public abstract class DebuggerFlows extends ProjectTest {
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("pathline.patience", 90));

    /** One that debugs {@link Phases}, saved. */
    protected abstract ILaunchConfiguration debugConfiguration() throws CoreException, IOException;

    static List<Integer> breakpoints() {
        return Arrays.stream(DebugPlugin.getDefault().getBreakpointManager().getBreakpoints())
                .map(breakpoint -> breakpoint.getMarker().getAttribute(IMarker.LINE_NUMBER, 0)).sorted().toList();
    }

    static void setBreakpoints(String... marks) {
        ITextEditor editor = Phases.edit();
        for (String mark : marks) {
            Phases.moveCaret(editor, Phases.line(mark));
            Ui.run(() -> {
                ISelection line = editor.getSelectionProvider().getSelection();
                DebugUITools.getToggleBreakpointsTargetManager().getToggleBreakpointsTarget(editor, line)
                        .toggleLineBreakpoints(editor, line);
            });
        }
    }

    static void showDebugPerspective() {
        showPerspective(IDebugUIConstants.ID_DEBUG_PERSPECTIVE);
        show(IDebugUIConstants.ID_DEBUG_VIEW);
    }

    /** Starts the debugger with these breakpoints, and waits at the first. */
    final ILaunch debugTo(String... marks) throws CoreException, IOException {
        showDebugPerspective();
        setBreakpoints(marks);
        Instant deadline = Instant.now().plus(PATIENCE);
        ILaunch launch = debugConfiguration().launch(ILaunchManager.DEBUG_MODE, new NullProgressMonitor() {
            @Override
            public boolean isCanceled() {
                return Instant.now().isAfter(deadline);
            }
        });
        awaitStop(marks[0]);
        assertEquals(Arrays.stream(marks).map(Phases::line).toList(), breakpoints());
        return launch;
    }

    /** Until the Debug view has selected a frame at the line, and the editor shows it. */
    static void awaitStop(String mark) {
        int line = Phases.line(mark);
        Instant deadline = Instant.now().plus(PATIENCE);
        while (Optional.ofNullable(Ui.get(DebugUITools::getDebugContext)).filter(Frame::isFrame).flatMap(Frame::of)
                .map(Frame::line).orElse(0) != line) {
            assertTrue("Waited for a stop at " + mark, Instant.now().isBefore(deadline));
            Ui.pause(100);
            Ui.run(DebuggerFlows::selectStoppedFrame);
        }
        awaitSourceOfStop();
    }

    /** The Debug view does so by itself, but can miss a stop that follows a resume closely. */
    private static void selectStoppedFrame() throws DebugException {
        for (IDebugTarget target : DebugPlugin.getDefault().getLaunchManager().getDebugTargets()) {
            for (IThread thread : target.getThreads()) {
                IStackFrame frame = thread.getTopStackFrame();
                if (frame != null && frame != DebugUITools.getDebugContext()) {
                    ((IDebugView) Ui.page().findView(IDebugUIConstants.ID_DEBUG_VIEW)).getViewer().setSelection(
                            new TreeSelection(new TreePath(new Object[]{target.getLaunch(), target, thread, frame})));
                }
            }
        }
    }

    /** Not by its key, which a live report that opens at this moment can swallow. */
    static void resume() {
        try {
            Ui.await(Debuggee::selected, Optional::isPresent, "a debugged program").orElseThrow()
                    .resume(new NullProgressMonitor());
        } catch (Problem problem) {
            throw new AssertionError(problem);
        }
    }

    /** The debugger shows a stop's source in jobs, which would cover whatever is opened before they end. */
    private static void awaitSourceOfStop() {
        AtomicInteger quiet = new AtomicInteger();
        Ui.await(() -> Arrays.stream(Job.getJobManager().find(null))
                .anyMatch(job -> job.getState() != Job.SLEEPING
                        && job.getClass().getName().matches("org.eclipse.*(Lookup|Display)Job"))
                                ? quiet.updateAndGet(any -> 0)
                                : quiet.incrementAndGet(),
                count -> count >= 8, "the source of the stop");
    }

    private static void awaitRecording(double seconds) {
        Ui.awaitTrue("the capture to run", () -> TaskJob.running().stream().filter(CaptureJob.class::isInstance)
                .flatMap(job -> job.progress().stream()).anyMatch(event -> event.elapsedNs() > seconds * 1e9));
    }

    @Test
    public void profileToNextStopHasExactlyTheCodeBetweenTwoBreakpoints() throws CoreException, IOException {
        ILaunch launch = debugTo("first stop", "second stop", "end");
        show(HotspotsView.ID);
        Ui.clickTool("Profile to Next Stop");
        awaitStop("second stop");
        Phases.settle();
        ReportEditor report = Phases.awaitReport();
        assertEquals(Set.of("between"), Phases.sampledPhases(report));
        assertEquals("between", shown(grid("hotspots.functions"), "function").get(0));
        Phases.edit();
        ruler();
        picture("next-stop");

        // From the frame, which is in main, to the profile.
        Ui.run(() -> Ui.page().showView(IDebugUIConstants.ID_DEBUG_VIEW));
        Ui.press("alt+shift+p", "s");
        awaitPane(PaneKind.CODE);
        awaitSelected(grid("source"), "line", Integer.toString(Phases.line("second stop")));
        assertEquals("main", Ui.get(() -> report.pane().function().name()));
        picture("frame-in-profile");

        // The debugger goes on as if nothing had happened.
        resume();
        awaitStop("end");
        assertFalse(launch.isTerminated());
    }

    @Test
    public void eachStopOfTheDebuggedProgramIsInItsReport() throws CoreException, IOException {
        ILaunch launch = debugTo("first stop", "second stop");
        Ui.clickTool("Profile Debugged Program");
        awaitRecording(0.5);
        resume();
        awaitStop("second stop");
        long elapsedNs = Ui.get(() -> TaskJob.running().stream().flatMap(job -> job.progress().stream())
                .mapToLong(TaskEvent::elapsedNs).max().orElseThrow());
        awaitRecording(elapsedNs / 1e9 + 1);
        picture("attached");
        resume();

        // The program exits, and that ends the capture.
        Ui.awaitTrue("the program to end", launch::isTerminated);
        Phases.settle();
        ReportEditor report = Phases.awaitReport();
        assertEquals(Set.of("between", "after"), Phases.sampledPhases(report));
        Path path = report.session().path();
        List<String> noticed = Programs.report(path, "--view stops", "is_brief", "time", "duration").stream()
                .filter(row -> row.startsWith("0 ")).toList();
        assertEquals(0, Double.parseDouble(noticed.get(0).split(" ")[1]), 0);
        String[] second =
                noticed.stream().map(row -> row.split(" ")).filter(row -> !phasesUntil(path, row[1]).isEmpty())
                        .filter(row -> Double.parseDouble(row[2]) > 0.2).findFirst().orElseThrow();
        assertEquals(Set.of("between"), phasesUntil(path, second[1]));
        showPane(report, PaneKind.TIMELINE);
        Ui.find(Ui.window(), Ruler.class, ruler -> ruler.spoken().contains("Stop 1, Stop 2"));
        picture("stops");
    }

    private static Set<String> phasesUntil(Path report, String seconds) {
        return Double.parseDouble(seconds) == 0 ? Set.of()
                : Programs.report(report, "--view functions --to " + seconds, "function").stream()
                        .filter(Set.of("between", "after")::contains).collect(Collectors.toSet());
    }

    @Test
    public void deletingTheReportOfACaptureLeavesTheDebuggerAlone() throws CoreException, IOException {
        debugTo("first stop", "second stop");
        Ui.clickTool("Profile Debugged Program");
        ReportEditor live = Ui.await(() -> Ui.page().getActiveEditor() instanceof ReportEditor editor ? editor : null,
                Objects::nonNull, "the live report");
        Ui.run(() -> Ui.page().closeEditor(live, false));
        TaskJob.running().forEach(Job::cancel);
        Phases.settle();
        assertFalse(Files.exists(live.session().path()));
        awaitStop("first stop");

        // The button starts another, and ends it again.
        Ui.clickTool("Profile Debugged Program");
        awaitRecording(0);
        Ui.clickTool("Profile Debugged Program");
        Phases.settle();
        assertEquals(Set.of(), Phases.sampledPhases(Phases.awaitReport()));
        resume();
        awaitStop("second stop");
    }

    @Test
    public void aHotspotBecomesABreakpointAndAStop() throws CoreException, IOException {
        debugConfiguration();
        Phases.profile(Phases.configuration(Keys.TYPE, "100"));
        ReportEditor report = Phases.awaitReport();
        showPane(report, PaneKind.FUNCTIONS);
        Grid functions = grid("functions");
        clickCell(functions, "function", "between", 3, 1);
        picture("menu");
        Menus.choose(functions, "Toggle Breakpoint");
        Ui.awaitEqual(List.of(Phases.line("hot")), DebuggerFlows::breakpoints);
        showPane(report, PaneKind.CODE);
        Grid code = grid("instructions");
        int division = Ui.get(() -> code.indexOf(row -> row.integer("line") == Phases.line("hot")));
        Ui.run(() -> code.reveal(division));
        Ui.click(code, () -> code.cellBounds(division, "address"), 1, 1);
        Ui.press("ctrl+shift+b");
        Ui.awaitEqual(List.of(), DebuggerFlows::breakpoints);

        showDebugPerspective();
        show(HotspotsView.ID);
        select(grid("hotspots.functions"), "between");
        Ui.press("ctrl+shift+d");
        awaitStop("hot");
        Phases.settle();
        assertEquals(List.of(), breakpoints());
        picture("debug-to-here");

        // In the session that is now under way.
        Ui.awaitEqual(Phases.line("hot"), Phases::caret);
        awaitSourceOfStop();
        showPane(report, PaneKind.CODE);
        clickCell(grid("source"), "line", Integer.toString(Phases.line("end")), 1, 1);
        Ui.press("ctrl+shift+d");
        awaitStop("end");
        Phases.settle();
        assertEquals(List.of(), breakpoints());
        assertEquals(1, Arrays.stream(DebugPlugin.getDefault().getLaunchManager().getLaunches())
                .filter(launch -> launch.getLaunchMode().equals(ILaunchManager.DEBUG_MODE)).count());
    }
}
