package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Listener;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.ExternalResource;
import org.pathline.core.Csv;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.FlameCanvas;
import org.pathline.ui.internal.panes.GraphCanvas;
import org.pathline.ui.internal.panes.PaneKind;

/** The synthetic report of make_large_report.c: 100,000 functions and a million nodes. */
public class LargeReportTest extends WorkbenchTest {
    static Path largeReport() {
        Path report = Path.of("large.plr").toAbsolutePath();
        if (!Files.exists(report)) {
            Programs.run(Programs.BUILD.resolve("workbench-tests/make-large-report"), report);
        }
        return report;
    }

    /** Prints the most processor time that one event took from the user interface's thread. */
    @Rule
    public final ExternalResource stopwatch = new ExternalResource() {
        private final LongSupplier clock =
                java.lang.management.ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime;
        private long last;
        private long longest;
        private final Listener tick = event -> {
            long now = clock.getAsLong();
            longest = last == 0 ? 0 : Math.max(longest, now - last);
            last = now;
        };

        @Override
        protected void before() {
            Ui.run(() -> Ui.display().addListener(SWT.PostEvent, tick));
        }

        @Override
        protected void after() {
            Ui.run(() -> Ui.display().removeListener(SWT.PostEvent, tick));
            System.out.println("test:     longest event: " + Duration.ofNanos(longest).toMillis() + " ms");
        }
    };

    @Test
    public void opensSortsAndScrolls() {
        open(largeReport());
        Grid functions = grid("functions");
        assertEquals(100_902, (int) Ui.get(() -> functions.rows().size()));
        clickHeader(functions, "function", 1);
        awaitSelected(functions, "function", "dispatch");
        Ui.press("End", "Up");
        awaitSelected(functions, "function", "leaf_99999");
        awaitSelected(functions, "self", "10");
        assertTrue(Ui.get(() -> functions.getClientArea().intersects(functions.cellBounds(100_900, "self"))));

        switchTo(PaneKind.CALL_PATHS);
        Grid paths = grid("call-paths");
        awaitSelected(paths, "function", "leaf_99999");
        Ui.clickTool("Collapse All");
        Ui.awaitEqual(1, () -> paths.rows().size());
        Ui.press("ctrl+h");
        Ui.awaitEqual(3 + 901 + 100_000, () -> paths.rows().size());

        switchTo(PaneKind.FLAME_GRAPH);
        FlameCanvas flame = Ui.find(FlameCanvas.class);
        assertEquals(0.1, Ui.get(
                () -> flame.boxes().find(box -> box.text("function").equals("dispatch")).orElseThrow().real("width")),
                1e-9);
        switchTo(PaneKind.CALL_GRAPH);
        GraphCanvas graph = Ui.find(GraphCanvas.class);
        assertFalse(Ui.get(() -> graph.graph().boxes().isEmpty()));
    }

    @Test
    public void otherDataSourceWithAnAwkwardName() throws IOException {
        ReportEditor editor = open(largeReport());
        Combo source = Ui.find(Ui.window(), Combo.class, combo -> combo.getText().equals("timer"));
        Ui.run(source::setFocus);
        Ui.press("Down");
        Grid functions = grid("functions");
        Ui.awaitEqual(2, () -> functions.rows().size());
        assertEquals(List.of("=SUM(A1)&<b>\"x\" \\xffé 500", "main 0"), shown(functions, "function", "self"));
        StringBuilder csv = new StringBuilder();
        Csv.write(Ui.get(() -> editor.pane().export().rows()), List.of("function"), csv);
        assertEquals("function\n\"'=SUM(A1)&<b>\"\"x\"\",\n\\xffé\"\nmain\n", csv.toString());
    }
}
