package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.junit.BeforeClass;
import org.junit.Test;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Ruler;
import org.pathline.ui.internal.timeline.Span;
import org.pathline.ui.internal.timeline.Timeline;
import org.pathline.ui.internal.timeline.TimelinePane;

/** The Log, annotations on the Timeline, and spans as the selection. */
public class LogTest extends WorkbenchTest {
    private static final String RENDER = "render  \u00b7  annotated";
    private static Path folder;
    private static Path frames;

    @BeforeClass
    public static void recordFrames() throws IOException {
        folder = Files.createTempDirectory(Path.of("."), "annotations").toAbsolutePath();
        Programs.run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", "-I" + Programs.ROOT.resolve("native/include"),
                Programs.ROOT.resolve("tests/workloads/annotate/annotated.c"), "-o", folder.resolve("annotated"));
        frames = record("frames", "./annotated frames");
    }

    private static Path record(String name, String command) {
        Programs.runIn(folder, Programs.PATHLINE, "record", "--no-kernel", "--call-graph", "fp", "-o", name + ".plc",
                "--", "sh", "-c", command);
        Programs.runIn(folder, Programs.PATHLINE, "analyze", name + ".plc", "-o", name + ".plr");
        return folder.resolve(name + ".plr");
    }

    private static Row choose(Grid log, String text) {
        clickCell(log, "text", text, 1, 1);
        awaitSelected(log, "text", text);
        return Ui.get(() -> log.selected().orElseThrow());
    }

    private static Span spanOf(Row row) {
        return Span.ofSeconds(row.real("time"), row.real("duration"));
    }

    @Test
    public void slowFramesBecomeTheSelectionOfEveryPane() {
        ReportEditor editor = open(frames);
        switchTo(PaneKind.LOG);
        Grid log = grid("log");
        assertEquals(Programs.report(frames, "--view log", "text", "channel"), shown(log, "text", "channel"));
        assertEquals(List.of("frame # 20", "shaders 4"), shown(grid("spans"), "span", "count"));
        long lengthNs = spanOf(choose(log, "frame 10")).lengthNs();
        Ui.clickTool("Profile Spans of This Name That Are as Slow");
        Ui.awaitEqual(new Selection.Spans("frame #", lengthNs, 0), () -> editor.session().selection().spans());

        Ui.press("ctrl+t");
        Shell dialog = Ui.dialog("Select Samples");
        Ui.type(Ui.find(dialog, Text.class, box -> box.getMessage().startsWith("Empty takes any")), "0");
        Ui.type(Ui.find(dialog, Text.class, box -> box.getMessage().startsWith("How many")), "2");
        Ui.close(dialog, "OK");
        switchTo(PaneKind.FUNCTIONS);
        List<String> expected = Programs.report(frames, "--span frame* --slowest 2", "function", "total");
        Ui.awaitEqual(expected.stream().sorted().toList(),
                () -> shown(grid("functions"), "function", "total").stream().sorted().toList());

        switchTo(PaneKind.LOG);
        clickCell(grid("spans"), "span", "shaders", 1, 2);
        Ui.awaitEqual(8, () -> log.rows().size());
        Ui.clickTool("Profile the Whole Capture");
        filter("kind:marker");
        Ui.awaitEqual(List.of("start"), () -> shown(log, "text"));
    }

    @Test
    public void theLogAndTheTimelineLeadToEachOther() {
        ReportEditor editor = open(frames);
        switchTo(PaneKind.LOG);
        Grid log = grid("log");
        Span frame = spanOf(choose(log, "frame 15"));
        Ui.press("Return");
        awaitPane(PaneKind.TIMELINE);
        Timeline timeline = Ui.get(() -> ((TimelinePane) editor.pane()).timeline());
        Ui.awaitEqual(frame, timeline::marker);
        ChartsCanvas charts = Ui.find(Ui.window(), ChartsCanvas.class, canvas -> canvas.titles().contains(RENDER));
        assertTrue(Ui.get(Ui.find(Ruler.class)::spoken).contains("start"));

        Span other = Ui.get(() -> spanOf(log.rows().get(log.indexOf(row -> row.text("text").equals("frame 5")))));
        Ui.click(charts, () -> new Rectangle((int) timeline.axis().x(other.middleNs()),
                charts.revealHeading(RENDER).y + 8, 1, 1), 1, 2);
        Ui.awaitEqual(other, timeline::calipers);
        Ui.press("l");
        awaitPane(PaneKind.LOG);
        Ui.awaitEqual(List.of("frame 5", "shaders"), () -> shown(log, "text"));
        Ui.awaitTrue("one of them to be selected", () -> log.selected().isPresent());
    }

    @Test
    public void picturesShowAndTextStaysText() throws IOException {
        String gif = "b'GIF89a%s\\x80\\0\\0\\xff\\0\\0\\0\\0\\0,\\0\\0\\0\\0%<s\\0\\2\\2D\\1\\0;'";
        Files.writeString(folder.resolve("lines"), "stream(message(6, now(), '<b>A & B</b>\\x1b\\nmore'),"
                + " message(5, now(), 'pixel\\0', " + gif.formatted("\\1\\0\\1\\0") + "),"
                + " message(5, now(), 'huge\\0', " + gif.formatted("\\xff\\x7f\\xff\\x7f") + "),"
                + " message(5, now(), 'broken\\0', b'\\x89PNG'))");
        open(record("pictures",
                "/usr/bin/python3 -S <lines " + Programs.ROOT + "/tests/support/streamline_annotations.py"));
        switchTo(PaneKind.LOG);
        Grid log = grid("log");
        assertEquals(List.of("<b>A & B</b>  more", "pixel", "huge", "broken"), shown(log, "text"));
        for (String name : List.of("huge", "pixel", "broken")) {
            choose(log, name);
            Ui.settle();
            String detail = Ui.get(awaitText(name + "\n")::spoken);
            assertEquals(detail, !name.equals("pixel"), detail.contains("cannot be shown"));
        }
        switchTo(PaneKind.TIMELINE);
        Ui.find(Ui.window(), ChartsCanvas.class, canvas -> canvas.titles().contains("Images"));
    }

    @Test
    public void aLongLogIsShownInParts() {
        Path report = record("long", "./annotated steady 120000");
        ReportEditor editor = open(report);
        switchTo(PaneKind.LOG);
        Grid log = grid("log");
        awaitText("a part of it");
        assertEquals(100_000, (int) Ui.get(() -> log.rows().size()));
        String[] wanted = Programs.report(report, "--view log --filter 119000", "time", "duration").get(0).split(" ");
        Ui.run(() -> editor.showTime(PaneKind.LOG,
                Span.ofSeconds(Double.parseDouble(wanted[0]), Double.parseDouble(wanted[1]))));
        awaitSelected(log, "text", "job 119000");
    }
}
