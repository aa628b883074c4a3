package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.Arrays;

import org.eclipse.swt.widgets.ToolBar;
import org.junit.Test;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.timeline.Axis;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Span;
import org.pathline.ui.internal.timeline.ThreadsCanvas;
import org.pathline.ui.internal.timeline.Timeline;

/** The editor while its report grows. */
public class LiveViewTest extends WorkbenchTest {
    private static void awaitGrowth(Axis axis) {
        long before = Ui.get(axis::durationNs);
        Ui.await(axis::durationNs, now -> now > before + 400_000_000, "the report to grow");
    }

    @Test
    public void itFollowsTheEndAndKeepsTheUsersPlace() throws IOException {
        Timelines.needSampling();
        startCapture('"' + Programs.DEMO.toString() + "\" 1000000");
        Timeline timeline = Timelines.shown();
        Axis axis = timeline.axis();
        Surface band = Ui.find(Ui.window(), Surface.class,
                each -> each.spoken().matches("Recording\\W+\\d+:\\d\\d.*iB.*lost"));
        Ui.await(() -> shown(grid("cross-section"), "function"),
                names -> names.contains("denoise") || names.contains("median"),
                "the top functions");
        Ui.await(Ui.find(ThreadsCanvas.class)::titles, titles -> titles.contains("encoder"), "the threads");
        awaitGrowth(axis);

        Ui.run(Ui.find(ChartsCanvas.class)::setFocus);
        Ui.press("w", "w", "w", "w", "w", "w");
        Ui.await(axis::view, view -> view.lengthNs() < 160_000_000 && view.toNs() >= axis.durationNs(), "the end");
        Ui.press("a");
        Ui.awaitTrue("following to stop", () -> !axis.isFollowing());
        Span place = Ui.get(axis::view);
        awaitGrowth(axis);
        assertEquals(place, Ui.get(axis::view));
        Ui.press("End");
        Ui.awaitTrue("following to resume", axis::isFollowing);
        awaitGrowth(axis);
        assertTrue(Ui.get(() -> axis.view().toNs() >= axis.durationNs()));

        ToolBar tools = Ui.find(Ui.get(band::getParent), ToolBar.class, any -> true);
        Ui.click(tools,
                () -> Arrays.stream(tools.getItems()).filter(item -> item.getText().contains("Stop")).findFirst()
                        .orElseThrow().getBounds(),
                1, 1);
        Ui.awaitTrue("the band to go", () -> !band.isVisible());
        Ui.settle();
        assertEquals(new Span(0, Ui.get(axis::durationNs)), Ui.get(axis::view));
        Grid functions = grid("functions");
        assertEquals(
                Programs.report(Ui.get(() -> timeline.site().session().path()), "--view functions", "function", "self"),
                shown(functions, "function", "self"));
    }
}
