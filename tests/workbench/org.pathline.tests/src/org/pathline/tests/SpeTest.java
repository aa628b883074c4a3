package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Menu;
import org.junit.Test;
import org.pathline.core.Order;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.editor.TabStrip;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.timeline.ChartsCanvas;

/** SPE's columns, heat and memory table, on a synthetic recording that has timer samples too. */
public class SpeTest extends WorkbenchTest {
    static Path speReport() {
        Path folder = Captures.folder().resolveSibling("spe");
        Path report = folder.resolve("synthetic-spe.plr");
        if (!Files.exists(report)) {
            Programs.run("mkdir", "-p", folder);
            Programs.runIn(Programs.ROOT.resolve("tests"), "/usr/bin/python3", "-B", "-m", "support.spe", folder);
            Programs.run(Programs.PATHLINE, "analyze", folder.resolve("synthetic-spe.data"), "--image",
                    folder.resolve("lists"), "-o", report);
        }
        return report;
    }

    /** Opens the report, and picks SPE in the drop-down. */
    static void openSpe() {
        open(speReport());
        Combo sources = Ui.find(Ui.window(), Combo.class, combo -> combo.indexOf("spe") >= 0);
        assertEquals("cpu-clock", Ui.get(sources::getText));
        assertFalse(columnsOf(grid("functions")).contains("l1d_miss"));
        pickNext(sources, "Down");
        Ui.awaitTrue("SPE's columns", () -> columnsOf(grid("functions")).contains("l1d_miss"));
        Ui.settle();
    }

    private static void pickNext(Combo combo, String key) {
        Ui.run(combo::setFocus);
        Ui.awaitTrue("the focus", combo::isFocusControl);
        Ui.press(key);
    }

    private static List<String> columnsOf(Grid grid) {
        return Ui.get(() -> grid.visibleColumns().stream().map(Column::name).toList());
    }

    /** Opens a submenu of the header's menu by its mnemonic, and chooses the entry that is so many steps down. */
    static void chooseInHeader(Grid grid, String mnemonic, int steps) {
        clickHeader(grid, "self_percent", 3);
        Menu menu = Ui.get(grid::getMenu);
        Ui.awaitTrue("the menu", menu::isVisible);
        Ui.press(mnemonic);
        Ui.awaitTrue("the submenu", () -> List.of(menu.getItems()).stream()
                .anyMatch(item -> item.getMenu() != null && item.getMenu().isVisible()));
        Ui.press("Home");
        for (int step = 0; step < steps; step++) {
            Ui.press("Down");
        }
        Ui.press("Return");
        Ui.awaitTrue("the menu to close", () -> !menu.isVisible());
        Ui.settle();
    }

    private static void awaitLine(Grid source, String mark) {
        Ui.awaitTrue(mark, () -> source.selected().filter(row -> row.text("text").contains(mark)).isPresent());
    }

    @Test
    public void pickingSpeLeadsToTheLoadThatMisses() {
        openSpe();
        select(grid("functions"), "walk");
        switchTo(PaneKind.CODE);
        Grid source = grid("source");
        awaitLine(source, "missing load");
        String misses = Programs.report(speReport(), "--view lines --source spe --filter walk", "l1d_miss").get(0);
        assertEquals(misses, Ui.get(() -> shown(source, source.selected().orElseThrow(), "l1d_miss")));
        List<String> missing = shown(grid("instructions"), "l1d_miss", "mnemonic").stream()
                .filter(row -> !row.startsWith(" ")).toList();
        assertEquals(1, missing.size());
        assertTrue(missing.get(0), missing.get(0).startsWith(misses + " ldr "));

        // Operations, total cycles, L1D misses, mispredictions.
        chooseInHeader(source, "h", 3);
        awaitLine(source, "line: branch");
        chooseInHeader(source, "h", 2);
        awaitLine(source, "missing load");
        Ui.awaitEqual(misses, () -> source.selected().orElseThrow().plain("self"));
        Ui.find(Ui.window(), Combo.class, combo -> combo.getText().equals("Heat: L1D Miss"));

        Ui.press("F3");
        int line = awaitSource("lists.c");
        assertEquals(Ui.get(() -> source.selected().orElseThrow().integer("line")), Long.valueOf(line));
        ruler();
    }

    @Test
    public void theHeaderMenuChoosesColumnsThatLeaveWithTheirSource() {
        openSpe();
        Grid functions = grid("functions");
        chooseInHeader(functions, "b", 0);
        assertEquals(Programs.report(speReport(), "--source spe", "function", "branches").stream()
                .map(row -> row.replaceFirst(" 0$", " ")).toList(), shown(functions, "function", "branches"));
        chooseInHeader(functions, "b", 0);
        assertFalse(columnsOf(functions).contains("branches"));
        clickHeader(functions, "total_latency_histogram", 1);
        Ui.awaitEqual(new Order("total_latency_mean", true), functions::order);

        switchTo(PaneKind.CALL_PATHS);
        awaitText("no call stacks");
        assertEquals(Programs.report(speReport(), "--view call-paths --source spe", "l1d_miss").get(0),
                shown(grid("call-paths"), "l1d_miss").get(0));
        switchTo(PaneKind.FUNCTIONS);
        pickNext(Ui.find(Ui.window(), Combo.class, combo -> combo.indexOf("spe") >= 0), "Up");
        Ui.awaitTrue("the usual columns", () -> columnsOf(functions).contains("total"));
        assertEquals(new Order("self_percent", true), Ui.get(functions::order));
    }

    @Test
    public void theMemoryTabShowsFalseSharingAndOnlyWithSpe() {
        open(demoReport());
        assertFalse(Ui.get(() -> Ui.find(TabStrip.class).tabs().containsKey(PaneKind.MEMORY)));
        Ui.run(() -> Ui.page().closeAllEditors(false));
        Timelines.open(speReport());
        Ui.await(Ui.find(ChartsCanvas.class)::titles,
                titles -> titles.containsAll(List.of("SPE miss rates", "SPE mean latency")), "SPE's charts");
        picture("charts");
        switchTo(PaneKind.MEMORY);
        Grid lines = grid("memory");
        assertEquals(List.of("statistics Likely false", "tickets True"),
                shown(lines, "variables", "sharing").subList(0, 2));
        Grid accesses = grid("memory-accesses");
        assertEquals(List.of("0 produce lists 7", "8 consume consumer 8"),
                shown(accesses, "offset", "function", "thread").stream().sorted().toList());
        clickCell(lines, "variables", "tickets", 1, 1);
        Ui.awaitEqual(List.of("draw", "draw"), () -> shown(accesses, "function"));
        Ui.settle();
        long line = Ui.get(() -> accesses.rows().get(0).integer("line"));
        clickCell(accesses, "function", "draw", 1, 2);
        assertEquals(line, awaitSource("lists.c"));
    }
}
