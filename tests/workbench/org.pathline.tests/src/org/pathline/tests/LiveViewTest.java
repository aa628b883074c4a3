package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;

import org.eclipse.swt.widgets.ToolBar;
import org.junit.Test;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.timeline.Axis;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Span;
import org.pathline.ui.internal.timeline.ThreadsCanvas;
import org.pathline.ui.internal.timeline.Timeline;

/** The editor while its report grows. */
public class LiveViewTest extends WorkbenchTest {
    private static final int MOST_REFRESHES = 30;
    private static final int REFRESH_MS = 700;

    private static void awaitGrowth(Axis axis) {
        long before = Ui.get(axis::durationNs);
        Ui.await(axis::durationNs, now -> now > before + 400_000_000, "the report to grow");
    }

    private static Surface band() {
        return Ui.find(Ui.window(), Surface.class, each -> each.spoken().matches("Recording\\W+\\d+:\\d\\d.*iB.*lost"));
    }

    private static void clickInBand(String tool) {
        ToolBar tools = Ui.find(Ui.get(band()::getParent), ToolBar.class, any -> true);
        Ui.click(tools, () -> Arrays.stream(tools.getItems()).filter(item -> item.getText().contains(tool)).findFirst()
                .orElseThrow().getBounds(), 1, 1);
    }

    @Test
    public void itFollowsTheEndAndKeepsTheUsersPlace() throws IOException {
        DialogTest.assumeSampling();
        startCapture('"' + Programs.DEMO.toString() + "\" 1000000");
        Timeline timeline = Timelines.shown();
        Axis axis = timeline.axis();
        Surface band = band();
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

        clickInBand("Stop");
        Ui.awaitTrue("the band to go", () -> !band.isVisible());
        Ui.settle();
        assertEquals(new Span(0, Ui.get(axis::durationNs)), Ui.get(axis::view));
        Grid functions = grid("functions");
        assertEquals(
                Programs.report(Ui.get(() -> timeline.site().session().path()), "--view functions", "function", "self"),
                shown(functions, "function", "self"));
    }

    @Test
    public void refreshUpdatesATableAndDiscardClosesIt() throws IOException {
        DialogTest.assumeSampling();
        startCapture('"' + Programs.DEMO.toString() + "\" 1000000");
        grid("cross-section");
        Grid functions = grid("functions");
        Path report = Ui.get(() -> ((ReportEditor) Ui.page().getActiveEditor()).session().path());
        Callable<Long> shown = () -> functions.rows().stream().mapToLong(row -> row.integer("self")).sum();
        long held = Ui.get(shown);
        picture("held");
        int attempts = 0;
        // Again, if the report has not grown yet.
        do {
            assertTrue("Refresh shows nothing new", attempts++ < MOST_REFRESHES);
            Ui.pause(REFRESH_MS);
            clickInBand("Refresh");
        } while (!Ui.holdsSoon(() -> shown.call() > held));

        clickInBand("Discard");
        Ui.close(Ui.dialog("Discard the Capture"), "Discard");
        Ui.settle();
        assertNull(Ui.get(() -> Ui.page().getActiveEditor()));
        assertTrue(Catalog.isFree(Captures.folder(), Catalog.stem(report)));
    }
}
