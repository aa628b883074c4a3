package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.ProgressBar;
import org.eclipse.swt.widgets.ToolBar;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.IViewPart;
import org.junit.Before;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Catalog;
import org.pathline.core.internal.Native;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.TaskJob;

/** What Eclipse shows when a file crashes the analysis, or a process of Pathline's hangs or is killed. */
public class MishapTest extends DialogTest {
    private static final String SPIN = "void %s(void) { for (volatile long turn = 0; turn < 60000000; turn++) {} }\n";

    private Path folder;

    @Before
    public void makeFolder() throws IOException {
        assumeSampling();
        folder = scratch();
    }

    /** Of a program and its library, work.so, which both take time. */
    private Path record(String name) throws IOException {
        Files.writeString(folder.resolve("work.c"), SPIN.formatted("in_library"));
        Files.writeString(folder.resolve("main.c"),
                SPIN.formatted("in_program")
                        + "void in_library(void);\nint main(void) { in_program(); in_library(); }\n");
        Programs.runIn(folder, "gcc", "-g", "-shared", "-fPIC", "work.c", "-o", "work.so");
        Programs.runIn(folder, "gcc", "-g", "-gsplit-dwarf", "-c", "main.c");
        Programs.runIn(folder, "gcc", "main.o", folder.resolve("work.so"), "-o", "main");
        Programs.runIn(folder, Programs.PATHLINE, "record", "--no-kernel", "--rate", "high", "--keep-images", "none",
                "-o", name + ".plc", "--", "./main");
        return folder.resolve(name + ".plc");
    }

    /** Until it is closed, Pathline's processes suffer a fault of tests/tools/preload/mapping_fault.c. */
    private AutoCloseable inflict(String fault, String file) throws Exception {
        Path real = Path.of(Native.get().program());
        Files.copy(Programs.BUILD.resolve("tests/tools/libmapping_fault.so"), folder.resolve("fault.so"));
        Path script = Files.writeString(folder.resolve("pathline"),
                "#!/bin/sh\nPATHLINE_STALL_SECONDS=600 LD_PRELOAD='%s' FAULT=%s FAULT_PATH='%s' exec '%s' \"$@\"\n"
                        .formatted(folder.resolve("fault.so"), fault, folder.resolve(file), real));
        assertTrue(script.toFile().setExecutable(true));
        Field program = Native.class.getDeclaredField("program");
        program.setAccessible(true);
        program.set(null, script);
        return () -> program.set(null, real);
    }

    private static void kill(String command) {
        Ui.await(() -> ProcessHandle.current().descendants()
                .filter(each -> each.info().commandLine().orElse("").contains(command)).findFirst(),
                Optional::isPresent, command)
                .orElseThrow().destroyForcibly();
    }

    private static void awaitNoProcesses() {
        Ui.settle();
        Ui.awaitEqual(0L, () -> ProcessHandle.current().descendants().count());
    }

    /** Returns the profiled program, once the live view lists some of its functions. */
    private static ProcessHandle startLive(String name) {
        plan(CaptureSettings.DEFAULT.with(Key.NAME, name));
        startCapture('"' + Programs.DEMO.toString() + "\" 100000000");
        Ui.await(() -> shown(grid("cross-section"), "function"), names -> names.contains("median"), "the live view");
        return ProcessHandle.current().descendants()
                .filter(each -> each.info().command().orElse("").endsWith("pathline-demo")).findFirst().orElseThrow();
    }

    @Test
    public void anImageThatCrashesTheAnalysisCostsOnlyItsOwnNames() throws Exception {
        Path capture = record("crashing");
        AutoCloseable fault = inflict("crash", "work.so");
        try (fault) {
            Ui.run(() -> Captures.open(capture));
            awaitReport("crashing");
        }
        Surface banner = awaitText("crashed");
        assertTrue(Ui.get(banner::spoken), Ui.get(banner::spoken).contains("work.so"));
        assertEquals(Set.of("in_program", "[work.so]"), Set.copyOf(shown(grid("functions"), "function").subList(0, 2)));
        picture("crashed");
    }

    @Test
    public void theBarShowsHowFarAnAnalysisIsAndCancelEndsOneThatHangs() throws Exception {
        Path capture = record("hanging");
        // It is read after the samples and the symbols.
        AutoCloseable fault = inflict("hang", "main.dwo");
        try (fault) {
            Ui.run(() -> Captures.open(capture));
            Ui.await(() -> TaskJob.running().get(0).share(), share -> share > 0.5, "the debug information");
            Ui.find(Ui.window(), Caption.class, status -> status.spoken().matches("Analysing [5-9]\\d%.*"));
            IViewPart progress = Ui.get(() -> Ui.page().showView(IPageLayout.ID_PROGRESS_VIEW));
            ProgressBar bar = Ui.find(Ui.window(), ProgressBar.class, each -> (each.getStyle() & SWT.INDETERMINATE) == 0
                    && each.getSelection() > 0.5 * each.getMaximum()
                    && !Ui.all(each.getParent(), ToolBar.class).isEmpty());
            picture("progress");
            Ui.clickTool("Cancel Operation");
            awaitNoProcesses();
            Ui.awaitTrue("the bar to go", () -> bar.isDisposed() || !bar.isVisible());
            Ui.run(() -> Ui.page().hideView(progress));
        }
        assertTrue(Catalog.isFree(Captures.folder(), "hanging"));
        assertNull(Ui.get(() -> Ui.page().getActiveEditor()));
    }

    @Test
    public void aKilledAgentLeavesWhatItHadSent() {
        ProcessHandle program = startLive("agentless");
        kill("pathline-agent");
        Ui.dialog("Cannot Capture");
        picture("agent");
        String message = Ui.dismiss("Cannot Capture");
        assertTrue(message, message.contains("agent") && message.contains("agentless-1.plc"));
        awaitNoProcesses();
        Ui.awaitTrue("the program to end", () -> program.info().command().isEmpty());
        assertTrue(shown(grid("functions"), "function").contains("median"));
    }

    @Test
    public void aKilledAnalysisLeavesTheCaptureRunning() {
        ProcessHandle program = startLive("unwatched");
        kill("worker analyze");
        Ui.dialog("Cannot Analyse");
        picture("analysis");
        String message = Ui.dismiss("Cannot Analyse");
        assertTrue(message, message.contains("Killed") && message.contains("capture goes on"));
        assertTrue(program.isAlive());
        Ui.clickTool("Stop");
        Path report = awaitReport("unwatched-1");
        assertEquals(Programs.report(report.resolveSibling("unwatched-1.plc"), "--view functions", "function", "self"),
                shown(grid("functions"), "function", "self"));
        awaitNoProcesses();
    }
}
