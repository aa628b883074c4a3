package org.pathline.tests;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Control;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.timeline.BandCanvas;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Timeline;
import org.pathline.ui.internal.timeline.TimelinePane;

/** What the Timeline's tests share: reports of known shape, and the mouse on the time axis. */
final class Timelines {
    private Timelines() {
    }

    static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    /** A new one, without a layout; see make_timeline_report.c. */
    static Path synthetic(int cores, int threads) throws IOException {
        Path report = Files.createTempDirectory(Path.of("").toAbsolutePath(), "timeline").resolve("synthetic.plr");
        Programs.run(Programs.BUILD.resolve("workbench-tests/make-timeline-report"), report, cores, threads);
        return report;
    }

    /** Of tests/workloads/bank.c. For root it has off-CPU samples. */
    static Path bank() throws IOException {
        Path report = Path.of("bank.plr").toAbsolutePath();
        DialogTest.assumeSampling();
        if (!Files.exists(report)) {
            Programs.run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread",
                    Programs.ROOT.resolve("tests/workloads/bank.c"),
                    "-o", "bank");
            Programs.run(Programs.PATHLINE, "record", "-o", "bank.plc",
                    isRoot() ? "--off-cpu" : "--no-kernel", "-e", "page-faults", "--", "./bank");
            Programs.run(Programs.PATHLINE, "analyze", "bank.plc", "-o", report);
        }
        return report;
    }

    static Timeline open(Path report) {
        Ui.run(() -> ReportEditor.open(Ui.page(), report));
        Timeline timeline = shown();
        Ui.settle();
        return timeline;
    }

    static Timeline shown() {
        Ui.find(Ui.window(), ChartsCanvas.class, charts -> !charts.titles().isEmpty());
        return Ui.get(Ui.find(TimelinePane.class)::timeline);
    }

    /** In the middle of the row with this title. */
    static Callable<Rectangle> at(Timeline timeline, BandCanvas canvas, String title, double seconds) {
        return () -> {
            Rectangle row = canvas.revealHeading(title);
            return new Rectangle((int) timeline.axis().x(seconds * 1e9), row.y, 0, row.height);
        };
    }

    static void drag(Control control, Callable<Rectangle> from, Callable<Rectangle> to) {
        Point start = Ui.pointAt(control, from);
        Point end = Ui.pointAt(control, to);
        Programs.run("xdotool", "mousemove", start.x, start.y, "mousedown", 1, "mousemove", (start.x + end.x) / 2,
                (start.y + end.y) / 2, "mousemove", end.x, end.y, "mouseup", 1);
    }

    static void awaitSpoken(Surface surface, String part) {
        Ui.await(surface::spoken, text -> text.contains(part), part);
    }

    /** As the Timeline rounds a figure. */
    static String rounded(double value) {
        return new BigDecimal(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
    }

    /** The first range in the text, as the command takes it. */
    static String options(String text) {
        Matcher range = Pattern.compile("([\\d.]+) \u2013 ([\\d.]+) s").matcher(text);
        assertTrue(text, range.find());
        return "--from " + range.group(1) + " --to " + range.group(2);
    }
}
