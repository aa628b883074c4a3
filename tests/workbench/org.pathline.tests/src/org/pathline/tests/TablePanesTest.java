package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.util.Collections;
import java.util.List;
import java.util.Set;

import org.junit.Before;
import org.junit.Test;
import org.pathline.core.Order;
import org.pathline.core.Row;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;

/** Functions, Call Paths and Stack, against the demo's known shape and what the command prints. */
public class TablePanesTest extends WorkbenchTest {
    @Before
    public void openDemo() {
        open(demoReport());
    }

    @Test
    public void functionsShowTheReportsFigures() {
        Grid functions = grid("functions");
        String[] columns = {"function", "self", "total", "instances", "image", "code_bytes"};
        assertEquals(Programs.report(demoReport(), "--view functions", columns), shown(functions, columns));
        awaitSelected(functions, "function", "median");
        assertEquals(List.of("denoise 100.0%"), shown(grid("callers"), "function", "function_percent"));
        String tip = Ui.get(() -> functions.visibleColumns().get(1).tipOf(functions.rows().get(0)));
        assertTrue(tip, tip.matches("(?s)\\d+\\.\\d\\d% ± \\d\\.\\d\\d .*"));

        select(functions, "develop");
        assertEquals(Set.of("denoise", "sharpen", "demosaic", "tone_map"),
                Set.copyOf(shown(grid("callees"), "function")));
        clickCell(grid("callees"), "function", "sharpen", 1, 2);
        awaitSelected(functions, "function", "sharpen");
    }

    @Test
    public void functionsSortAndFilter() {
        Grid functions = grid("functions");
        Ui.run(() -> functions.setFocus());
        filter("DEVELOP");
        Ui.awaitEqual(Set.of("develop", "develop_thread"), () -> Set.copyOf(shown(functions, "function")));
        clickHeader(functions, "function", 1);
        Ui.awaitEqual(new Order("function", false), functions::order);
        Ui.awaitEqual(List.of("develop", "develop_thread"), () -> shown(functions, "function"));
        clickHeader(functions, "function", 1);
        Ui.awaitEqual(List.of("develop_thread", "develop"), () -> shown(functions, "function"));
        filter("no such thing");
        Ui.awaitEqual("No function matches “no such thing”.", functions::spoken);
    }

    @Test
    public void inlinedFunctionsFoldIntoTheirHosts() {
        Grid functions = grid("functions");
        select(functions, "blur_at");
        assertTrue(Ui.get(() -> functions.selected().orElseThrow().flag("is_inlined")));
        select(functions, "sharpen");
        Ui.clickTool("Fold Inlined");
        Ui.awaitEqual(Programs.report(demoReport(), "--no-inline", "function", "self"),
                () -> shown(functions, "function", "self"));
        assertFalse(shown(functions, "function").contains("blur_at"));
        awaitSelected(functions, "function", "sharpen");
    }

    @Test
    public void callPathsOpenOnTheFunctionAndFollowTheKeys() {
        switchTo(PaneKind.CALL_PATHS);
        Grid paths = grid("call-paths");
        awaitSelected(paths, "function", "median");
        assertTrue(Programs.report(demoReport(), "--view call-paths", "function", "total", "self")
                .containsAll(shown(paths, "function", "total", "self")));
        assertTrue(shown(paths, "function")
                .containsAll(List.of("pathline-demo", "sensor", "develop-0", "develop-1", "encoder")));

        Ui.press("Left");
        awaitSelected(paths, "function", "denoise");
        awaitText("of denoise");
        assertEquals("median", shown(grid("flat"), "function").get(0));
        assertTrue(shown(grid("flat"), "function", "total_percent").contains("denoise 100.0%"));
        Ui.press("Left");
        Ui.awaitTrue("the node to close", () -> !shown(paths, "function").contains("median"));

        Ui.clickTool("Collapse All");
        Ui.awaitEqual(List.of("pathline-demo 100.0%"), () -> shown(paths, "function", "total_percent"));
        Ui.press("ctrl+h");
        awaitSelected(paths, "function", "median");
    }

    @Test
    public void callPathsTurnBottomUp() {
        String self = shown(grid("functions"), "self").get(0);
        switchTo(PaneKind.CALL_PATHS);
        Ui.clickTool("Bottom-Up");
        Ui.awaitEqual(List.of("median " + self, "denoise " + self), () -> {
            if (Ui.all(Ui.window(), Grid.class).get(0).selected().filter(row -> row.integer("depth") == 0).isEmpty()) {
                return List.of();
            }
            return shown(Ui.all(Ui.window(), Grid.class).get(0), "function", "total").subList(0, 2);
        });
    }

    @Test
    public void stackShowsTheRecursionOfTheEncoder() {
        switchTo(PaneKind.STACK);
        String[] columns = {"function", "code_bytes"};
        assertEquals(Programs.report(demoReport(), "--view stack", columns), shown(grid("stack"), columns));
        awaitSelected(grid("stack"), "function", "median");
        // Its histogram is 256 counters of 4 bytes, of which the red zone holds some.
        Row largest = Ui.get(grid("stack")::rows).stream().filter(row -> row.text("image").equals("pathline-demo"))
                .findFirst().orElseThrow();
        assertEquals("tone_map", largest.text("function"));
        assertEquals(1024, Integer.parseInt(Ui.get(() -> shown(grid("stack"), largest, "frame_bytes"))), 160);

        clickCell(grid("thread-stacks"), "thread", "encoder", 1, 1);
        awaitText("of encoder");
        // Blocks halve from 256 pixels a side down to 1.
        assertEquals(9, Collections.frequency(shown(grid("deepest-path"), "function"), "encode_block"));
    }
}
