package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.concurrent.Callable;
import java.util.function.Function;

import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.junit.Before;
import org.junit.Test;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.FlameCanvas;
import org.pathline.ui.internal.panes.Graph;
import org.pathline.ui.internal.panes.GraphCanvas;
import org.pathline.ui.internal.panes.PaneKind;

/** The flame graph and the call graph. */
public class GraphPanesTest extends WorkbenchTest {
    @Before
    public void openDemo() {
        open(demoReport());
    }

    private static Row box(Table boxes, String function) {
        return boxes.find(row -> row.text("function").equals(function)).orElseThrow();
    }

    private static double totalOf(String function) {
        Grid functions = grid("functions");
        return Ui.get(() -> box((Table) functions.rows(), function).real("total_percent"));
    }

    @Test
    public void flameGraphZoomsAndSearches() {
        double denoise = totalOf("denoise");
        switchTo(PaneKind.FLAME_GRAPH);
        FlameCanvas flame = Ui.find(FlameCanvas.class);
        Function<String, Rectangle> place = name -> Ui.get(() -> flame.boundsOf(box(flame.boxes(), name)));
        Ui.clickTool("Merge Threads");
        Ui.awaitTrue("merged threads",
                () -> flame.boxes().stream().noneMatch(row -> row.text("kind").equals("thread")));
        int full = place.apply("all").width;
        assertEquals(denoise, 100.0 * place.apply("denoise").width / full, 0.3);
        assertTrue(place.apply("median").y < place.apply("denoise").y);

        Ui.click(flame, () -> place.apply("denoise"), 1, 2);
        Ui.awaitEqual(full, () -> place.apply("denoise").width);
        Ui.press("Up");
        awaitText("median");
        Ui.press("Escape");
        Ui.awaitTrue("the zoom to end", () -> place.apply("denoise").width < full);

        filter("denoise");
        awaitText("“denoise” is on the stack in " + Formats.percent(denoise));
        Ui.clickTool("Inverted");
        Ui.awaitEqual(1L, () -> box(flame.boxes(), "median").integer("depth"));
        assertTrue(place.apply("median").y > place.apply("all").y);
    }

    @Test
    public void callGraphFocusesAndZooms() {
        double median = totalOf("median");
        switchTo(PaneKind.CALL_GRAPH);
        GraphCanvas canvas = Ui.find(GraphCanvas.class);
        Graph graph = Ui.get(canvas::graph);
        Row call = graph.edges().find(edge -> edge.text("callee").equals("median")).orElseThrow();
        assertEquals("denoise", call.text("caller"));
        assertEquals(median, call.real("samples_percent"), 1e-9);
        assertTrue(box(graph.boxes(), "encode_block").flag("is_recursive"));

        Ui.press("Up");
        Ui.awaitEqual(box(graph.boxes(), "denoise").integer("layer"),
                () -> canvas.selected().orElseThrow().integer("layer"));
        Callable<Rectangle> denoise = () -> canvas.boundsOf(box(canvas.graph().boxes(), "denoise"));
        Ui.click(canvas, denoise, 1, 2);
        awaitText("around denoise");
        assertTrue(Ui.get(() -> canvas.graph().boxes().find(row -> row.text("function").equals("encode")).isEmpty()));

        int width = Ui.get(denoise).width;
        Ui.click(canvas, denoise, 4, 5);
        Ui.awaitTrue("the wheel to zoom", () -> denoise.call().width > width);
        Ui.press("Escape");
        awaitText("costliest functions");
    }

    @Test
    public void callGraphPansByDraggingAndFitsAgain() {
        switchTo(PaneKind.CALL_GRAPH);
        GraphCanvas canvas = Ui.find(GraphCanvas.class);
        Callable<Rectangle> median = () -> canvas.boundsOf(box(canvas.graph().boxes(), "median"));
        Ui.click(canvas, median, 4, 30);
        Ui.awaitEqual(500, () -> median.call().width);

        int top = Ui.get(median).y;
        Point from = Ui.pointAt(canvas, median);
        Programs.run("xdotool", "mousemove", from.x, from.y, "mousedown", 1, "mousemove", from.x, from.y + 40,
                "mouseup", 1);
        Ui.awaitTrue("the graph to follow", () -> Math.abs(median.call().y - top - 40) <= 3);
        Ui.press("0");
        Ui.awaitTrue("every box in view", () -> canvas.graph().boxes().stream().map(canvas::boundsOf)
                .allMatch(bounds -> canvas.getClientArea().intersection(bounds).equals(bounds)));
    }
}
