package org.pathline.tests;

import java.io.IOException;
import java.util.List;

import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.IPageLayout;
import org.junit.Before;
import org.junit.Test;
import org.pathline.ui.internal.editor.TabStrip;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Timeline;

/** Takes the pictures in docs/images; screenshots.sh runs it. */
public class Screenshots extends WorkbenchTest {
    @Before
    public void openDemo() {

        open(demoReport());
        Ui.run(() -> {
            dataView().offer("./pathline-demo");
            Ui.page().showView(IPageLayout.ID_PROJECT_EXPLORER);
            ((org.eclipse.ui.navigator.CommonNavigator) Ui.page().getActivePart()).getCommonViewer().expandToLevel(3);
            Ui.page().activate(Ui.page().getActiveEditor());
        });
    }

    /** Without the window's title, which holds a path. */
    static void take(String name) {
        Programs.run("xdotool", "mousemove", 0, 0);
        Ui.settle();
        Ui.pause(1500);
        String window = Programs.run("xdotool", "getactivewindow").strip();
        Programs.run("import", "-window", window, "-strip", "-define", "png:compression-level=9",
                Programs.ROOT.resolve("docs/images/" + name + ".png"));
    }

    @Test
    public void workbench() {
        split();
        List<TabStrip> strips = Ui.all(Ui.window(), TabStrip.class);
        Ui.click(strips.get(0), () -> strips.get(0).tabs().get(PaneKind.FLAME_GRAPH), 1, 1);
        awaitPane(PaneKind.FLAME_GRAPH);
        Ui.clickTool("Merge Threads");
        Ui.click(strips.get(1), () -> strips.get(1).tabs().get(PaneKind.CODE), 1, 1);
        grid("instructions");
        Composite upper = Ui.get(() -> strips.get(0).getParent().getParent());
        Point sash = Ui.pointAt(upper, () -> new Rectangle(300, upper.getSize().y + 3, 0, 0));
        Programs.run("xdotool", "mousemove", sash.x, sash.y, "sleep", 0.3, "mousedown", 1, "sleep", 0.3, "mousemove",
                sash.x,
                sash.y - 290, "sleep", 0.5, "mouseup", 1);
        take("workbench");
    }

    @Test
    public void timeline() throws IOException {
        Ui.run(() -> Ui.page().closeAllEditors(false));
        Timeline timeline = Timelines.open(Timelines.bank());
        ChartsCanvas charts = Ui.find(ChartsCanvas.class);
        Ui.click(charts, Timelines.at(timeline, charts, "CPU activity", Ui.get(timeline.axis()::durationNs) * 0.97e-9),
                1, 1);
        take("timeline");
    }

    @Test
    public void crowd() throws IOException {
        Ui.run(() -> Ui.page().closeAllEditors(false));
        Timelines.open(Timelines.synthetic(64, 2000));
        Ui.press("Down", "space", "m", "m");
        take("timeline-crowd");
    }

    @Test
    public void heat() {
        clickCell(grid("functions"), "function", "median", 1, 2);
        awaitSource("denoise.c");
        take("ruler");
    }

    @Test
    public void callGraph() {
        switchTo(PaneKind.CALL_GRAPH);
        take("call-graph");
    }
}
