package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.RGB;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.console.ConsolePlugin;
import org.eclipse.ui.console.TextConsole;
import org.junit.Before;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.source.HeatColumn;

/** From the start button to the source line, on a real capture. */
public class CaptureTest extends DialogTest {
    @Before
    public void needSampling() throws IOException {
        assumeSampling();
    }

    @Test
    public void startButtonLeadsToTheHottestLine() throws IOException {
        findDemoSources();
        startCapture('"' + Programs.DEMO.toString() + "\" 150");
        Grid functions = grid("functions");
        Ui.settle();
        Path report = Ui.get(() -> ((ReportEditor) Ui.page().getActiveEditor()).session().path());
        assertEquals(Programs.report(report, "--view functions", "function", "self", "total"),
                shown(functions, "function", "self", "total"));
        assertEquals("median", shown(functions, "function").get(0));
        TextConsole console = (TextConsole) ConsolePlugin.getDefault().getConsoleManager().getConsoles()[0];
        Ui.awaitTrue("the demo's output", () -> console.getDocument().get().contains("150 frames"));

        clickCell(functions, "function", "median", 1, 2);
        int line = awaitSource("denoise.c");
        String[] hottest = Programs.report(report, "--view lines", "function", "line", "self_percent").stream()
                .filter(row -> row.startsWith("median ")).findFirst().orElseThrow().split(" ");
        assertEquals(Integer.parseInt(hottest[1]), line);
        String text = Files.readAllLines(Programs.ROOT.resolve("demo/denoise.c")).get(line - 1);
        assertTrue(text, text.contains("place") || text.contains("sorted"));

        Canvas ruler = ruler();
        HeatColumn heat = heatOf(ruler);
        assertEquals(Double.parseDouble(hottest[2]),
                Double.parseDouble(Ui.get(() -> heat.computeText(line - 1)).replace("%", "")), 0.06);
        assertEquals("", Ui.get(() -> heat.computeText(0)));
        StyledText source = Ui.find(Ui.window(), StyledText.class, each -> each.getText().contains("median filter"));
        Ui.await(() -> pixel(ruler, 1, source.getLinePixel(line - 1) + 4), color -> color.red > color.blue + 60,
                "a hot colour");

        Ui.run(() -> ReportEditor.showing(report).forEach(editor -> Ui.page().closeEditor(editor, false)));
        Ui.awaitEqual(0, heat::getWidth);
        clickEntry(Catalog.stem(report), 1, 2);
        assertEquals("median", shown(grid("functions"), "function").get(0));
    }

    private static RGB pixel(Control control, int x, int y) {
        Image image = new Image(control.getDisplay(), 1, 1);
        GC gc = new GC(control);
        gc.copyArea(image, x, y);
        gc.dispose();
        ImageData data = image.getImageData();
        image.dispose();
        return data.palette.getRGB(data.getPixel(0, 0));
    }

    private static void startEndlessCapture(String name) throws IOException {
        startCapture(Files.createSymbolicLink(Path.of(name).toAbsolutePath(), Programs.DEMO) + " 100000000");
        Ui.find(Ui.window(), Caption.class, caption -> caption.spoken().matches("Recording.* [0-9,]{3,} samples.*"));
    }

    @Test
    public void liveViewEndsInTheFullReportAndDeleteRemovesIt() throws IOException {
        startEndlessCapture("stopped");
        Path report = Captures.folder().resolve("stopped-1.plr");
        ReportEditor live =
                Ui.await(() -> ReportEditor.showing(report), editors -> !editors.isEmpty(), "the live view").get(0);
        Ui.clickTool("Stop");
        Ui.settle();
        assertEquals(live, Ui.get(() -> Ui.page().getActiveEditor()));
        Grid functions = grid("functions");
        Ui.settle();
        assertEquals(
                Programs.report(report.resolveSibling("stopped-1.plc"), "--view functions", "function", "self",
                        "total"),
                shown(functions, "function", "self", "total"));
        List<Path> files =
                List.of(Captures.folder().resolve("stopped-1.plc"), Captures.folder().resolve("stopped-1.plr"));
        assertTrue(files.stream().allMatch(Files::exists));

        clickEntry("stopped-1", 1, 1);
        Ui.press("Delete");
        Ui.close(Ui.dialog("Delete"), "OK");
        Ui.awaitTrue("the files to go", () -> files.stream().noneMatch(Files::exists));
        assertNull(Ui.get(() -> Ui.page().getActiveEditor()));
    }

    @Test
    public void discardLeavesNothing() throws IOException {
        startEndlessCapture("cancelled");
        Path report = Captures.folder().resolve("cancelled-1.plr");
        Ui.awaitTrue("the live view", () -> !ReportEditor.showing(report).isEmpty());
        Ui.clickTool("Discard the Capture");
        Ui.close(Ui.dialog("Discard the Capture"), "Discard");
        awaitText("Ready");
        Ui.settle();
        assertTrue(Catalog.isFree(Captures.folder(), "cancelled-1"));
        assertNull(Ui.get(() -> Ui.page().getActiveEditor()));
        assertEquals(0, ProcessHandle.current().descendants().count());
    }

    @Test
    public void optionsAttachToAProcessForATime() throws IOException {
        Process demo = new ProcessBuilder(Programs.DEMO.toString(), "100000000").start();
        try {
            plan(CaptureSettings.DEFAULT.with(Key.PID, "1").with(Key.DURATION, "0.5"));
            startCapture(Long.toString(demo.pid()));
            grid("functions");
            Ui.settle();
            assertTrue(shown(grid("functions"), "function").contains("median"));
            assertTrue(demo.isAlive());
        } finally {
            demo.destroy();
            demo.onExit().join();

        }
    }

    @Test
    public void dataSourcesStandSideBySideInTheCode() {
        Path capture = Path.of("faults.plc").toAbsolutePath();
        Programs.run(Programs.PATHLINE, "record", "-o", capture, "-e", "page-faults@1", "--", Programs.DEMO, 50);
        Ui.run(() -> Captures.open(capture));
        Grid functions = grid("functions");
        Ui.settle();

        select(functions, "median");
        switchTo(PaneKind.CODE);
        Grid source = grid("source");
        String column = Ui.get(() -> source.exportedColumns().stream().filter(name -> name.contains("page-faults"))
                .findFirst().orElseThrow());
        Path report = Captures.folder().resolve("faults.plr");
        Set<String> faulting = Programs.report(report, "--view lines --source page-faults", "file", "line").stream()
                .filter(row -> row.contains("denoise.c ")).map(row -> row.split(" ")[1]).collect(Collectors.toSet());
        assertFalse(faulting.isEmpty());
        assertEquals(faulting,
                shown(source, "line", column).stream().filter(row -> row.endsWith("%")).map(row -> row.split(" ")[0])
                        .collect(Collectors.toSet()));
    }
}
