package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.XMLMemento;
import org.junit.Test;
import org.pathline.core.Row;
import org.pathline.ui.internal.compare.Comparisons;
import org.pathline.ui.internal.editor.TabStrip;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.FlameCanvas;
import org.pathline.ui.internal.source.HeatColumn;

/** The Compare editor, on the made-up runs of tests/support/made_runs.py. */
public class CompareTest extends WorkbenchTest {
    static Path madeRun(String name) {
        Path folder = Path.of("made-runs").toAbsolutePath();
        if (!Files.exists(folder)) {
            Programs.runIn(Programs.ROOT.resolve("tests"), "env", "BUILD=" + Programs.BUILD, "/usr/bin/python3", "-B",
                    "-m", "support.made_runs", folder);
        }
        return folder.resolve(name);
    }

    static Grid compare(String before, String after) {
        List<Path> runs = List.of(madeRun(before), madeRun(after));
        Ui.run(() -> Comparisons.open(runs.subList(0, 1), runs.subList(1, 2)));
        Grid functions = grid("compare-functions");
        Ui.settle();
        return functions;
    }

    static void showTab(String title) {
        TabStrip tabs = Ui.find(TabStrip.class);
        Ui.click(tabs, () -> tabs.tabs().entrySet().stream().filter(tab -> tab.getKey().title().equals(title))
                .findFirst().orElseThrow().getValue(), 1, 1);
        Ui.awaitEqual(title, tabs::spoken);
        Ui.settle();
    }

    @Test
    public void theSlowerFunctionLeadsToItsLineAndTheRulerShowsTheDifference() throws IOException {
        Grid functions = compare("usual.plr", "slower.plr");
        awaitText("CPU time rose by 8.0%");
        assertEquals(List.of("▲ more parse +300 ms 1.00 s 1.30 s +30.0%", "▼ less paint −150 ms 400 ms 250 ms −37.5%",
                "noise layout +10 ms 400 ms 410 ms +2.5%"),
                shown(functions, "self_verdict", "function", "self_difference", "self_before", "self_after",
                        "self_change_percent").subList(0, 3));
        List<String> source = Files.readAllLines(madeRun("editor/editor.c"));
        int scan = source.indexOf("    state += 1; /* scan */") + 1;
        assertEquals("editor.c:" + scan + " +300 ms",
                shown(grid("compare-function-lines"), "file", "self_difference").get(0));

        clickCell(functions, "function", "parse", 1, 2);
        assertEquals(scan, awaitSource("editor.c"));
        HeatColumn ruler = heatOf(ruler());
        Ui.awaitEqual("+300 ms", () -> ruler.computeText(scan - 1).strip());
        assertEquals("≈", Ui.get(() -> ruler.computeText(scan).strip()));
    }

    @Test
    public void theTreeOpensAtTheChangeAndTheFlameGraphColoursIt() throws IOException {
        compare("usual.plr", "slower.plr");
        showTab("Flame Graph");
        FlameCanvas flame = Ui.find(Ui.window(), FlameCanvas.class, canvas -> !canvas.boxes().isEmpty());
        Row reddest =
                Ui.get(flame::boxes).stream().max(Comparator.comparingDouble(box -> box.real("heat"))).orElseThrow();
        Ui.click(flame, () -> flame.boundsOf(reddest), 1, 1);
        awaitText("parse  ·  1.00 s (50.0%) before, 1.30 s (60.2%) after: +300 ms");
        assertTrue(Files.readString(ExportTest.export("SVG", "difference.svg")).contains(">+300 ms<"));

        showTab("Call Paths");
        Grid paths = grid("compare-paths");
        awaitSelected(paths, "function", "parse");
        Ui.press("Down", "Down", "Right");
        Ui.awaitTrue("layout to open", () -> paths.indexOf(row -> row.text("function").equals("measure")) > 0);
        assertTrue(Files.readString(ExportTest.export("CSV", "paths.csv")).contains("less,-0.15"));
    }

    @Test
    public void eachSideKeepsItsOwnSelectionAndSharesCanBeCompared() {
        Grid functions = compare("usual.plr", "usual.plr");
        awaitText("+0.0% is within the noise");
        Ui.click(Ui.all(Ui.window(), Button.class).stream().filter(button -> Ui
                .get(() -> String.valueOf(button.getToolTipText()).endsWith("side After"))).findFirst().orElseThrow());
        Shell dialog = Ui.dialog("Select Samples");
        Ui.type(Ui.all(dialog, Text.class).get(1), "0.9995");
        Ui.close(dialog, "OK");
        awaitText("CPU time fell by 50.0%");
        Ui.awaitTrue("parse to be unchanged",
                () -> shown(functions, "function", "self_verdict").contains("parse noise"));

        Ui.clickTool("Compare Shares");
        Ui.awaitEqual("parse ▲ more +50.0 pt",
                () -> shown(functions, "function", "self_verdict", "self_difference_percent").get(0));
    }

    @Test
    public void severalRunsArePutOnSidesAndRecordingsAnalysedFirst() {
        List<Path> runs = List.of(madeRun("usual.plr"), madeRun("usual.data"), madeRun("slower.plr"));
        Ui.display().asyncExec(() -> Comparisons.choose(Ui.window(), runs));
        Ui.close(Ui.dialog("Compare Runs"), "OK");
        awaitText("2 runs: usual, usual.data");
        assertEquals("parse +300 ms", shown(grid("compare-functions"), "function", "self_difference").get(0));
        Ui.clickTool("Swap Sides");
        awaitText("CPU time fell");
        Ui.awaitEqual(1, () -> Ui.page().getEditorReferences().length);

        // As the workbench does when it starts again.
        IEditorInput input = Ui.get(() -> Ui.page().getActiveEditor().getEditorInput());
        XMLMemento saved = XMLMemento.createWriteRoot("input");
        input.getPersistable().saveState(saved);
        assertEquals(input, Ui.get(() -> PlatformUI.getWorkbench()
                .getElementFactory(input.getPersistable().getFactoryId()).createElement(saved)));
    }

    @Test
    public void runsOfDifferentEventsAreRefused() {
        List<Path> runs = List.of(madeRun("usual.plr"), madeRun("faults.plr"));
        Ui.run(() -> Comparisons.open(runs.subList(0, 1), runs.subList(1, 2)));
        awaitText("which cannot be compared");
        Ui.settle();
        assertFalse(Ui.all(Ui.window(), Grid.class).stream().anyMatch(grid -> Ui.get(() -> !grid.rows().isEmpty())));
    }
}
