package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.eclipse.swt.graphics.Rectangle;
import org.junit.Test;
import org.pathline.core.Selection;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Ruler;
import org.pathline.ui.internal.timeline.Span;
import org.pathline.ui.internal.timeline.ThreadsCanvas;
import org.pathline.ui.internal.timeline.Timeline;

/** The calipers, the marker and the threads. */
public class TimelineTest extends WorkbenchTest {
    /** The middles of the main thread's pauses, in seconds and in order. */
    private static List<Double> pauses(Path bank) {
        return Programs.report(bank, "--view waits", "thread", "time", "duration").stream().map(row -> row.split(" "))
                .filter(wait -> wait[0].equals("bank") && Double.parseDouble(wait[2]) > 0.14)
                .map(wait -> Double.parseDouble(wait[1]) + Double.parseDouble(wait[2]) / 2).sorted().toList();
    }

    private static void dragCaliper(Timeline timeline, Ruler ruler, boolean isLeft, double seconds) {
        Span before = Ui.get(timeline::calipers);
        Timelines.drag(ruler, () -> ruler.handle(isLeft), () -> {
            Rectangle handle = ruler.handle(isLeft);
            handle.x += (int) (timeline.axis().x(seconds * 1e9)
                    - timeline.axis().x(isLeft ? before.fromNs() : before.toNs()));
            return handle;
        });
        Ui.await(() -> timeline.site().session().selection(),
                selection -> (isLeft ? selection.fromNs() : selection.toNs()) != 0, "the caliper's release");
    }

    @Test
    public void calipersMakeEveryPaneShowOnePhase() throws IOException {
        Path bank = Timelines.bank();
        List<Double> pauses = pauses(bank);
        int second = IntStream.range(0, pauses.size() - 1)
                .filter(index -> Programs
                        .report(bank, String.format(Locale.ROOT, "--from %.4f --to %.4f", pauses.get(index),
                                pauses.get(index + 1)), "function")
                        .contains("add_interest"))
                .findFirst().orElseThrow();
        Timeline timeline = Timelines.open(bank);
        Ruler ruler = Ui.find(Ruler.class);
        dragCaliper(timeline, ruler, true, pauses.get(second));
        dragCaliper(timeline, ruler, false, pauses.get(second + 1));
        String range = Timelines.options(Ui.get(ruler::spoken));

        switchTo(PaneKind.FUNCTIONS);
        Grid functions = grid("functions");
        assertEquals(Programs.report(bank, range, "function", "self", "total"),
                shown(functions, "function", "self", "total"));
        List<String> phases = List.of("load_accounts", "add_interest", "print_statements", "audit");
        assertEquals(List.of("add_interest"), shown(functions, "function").stream().filter(phases::contains).toList());
        select(functions, "add_interest");

        switchTo(PaneKind.CALL_PATHS);
        Grid paths = grid("call-paths");
        assertTrue(Programs.report(bank, "--view call-paths " + range, "function", "total", "self")
                .containsAll(shown(paths, "function", "total", "self")));
        assertEquals(List.of("add_interest"), shown(paths, "function").stream().filter(phases::contains).toList());

        switchTo(PaneKind.CODE);
        Grid source = grid("source");
        assertEquals(Programs.report(bank, "--view lines " + range, "file", "line", "self").stream()
                .filter(row -> row.contains("/bank.c ") && !row.endsWith(" 0"))
                .map(row -> row.substring(row.indexOf(' ') + 1)).collect(Collectors.toSet()),
                Ui.get(() -> source.rows().stream().filter(row -> row.integer("self") > 0)
                        .map(row -> row.integer("line") + " " + row.integer("self")).collect(Collectors.toSet())));

        switchTo(PaneKind.TIMELINE);
        Ui.clickTool("Reset Calipers");
        Timelines.awaitSpoken(ruler, "Whole capture");
        Ui.await(() -> shown(grid("cross-section"), "function"), names -> names.containsAll(phases), "every phase");
    }

    @Test
    public void aDeadlockIsReadOffTheScreen() throws IOException {
        org.junit.Assume.assumeTrue("Only root may see where threads wait", Timelines.isRoot());
        Path bank = Timelines.bank();
        String[] wait = Programs.report(bank, "--view waits", "function", "time", "duration").stream()
                .filter(row -> row.startsWith("transfer ")).findFirst().orElseThrow().split(" ");
        Timeline timeline = Timelines.open(bank);
        ThreadsCanvas threads = Ui.find(ThreadsCanvas.class);
        for (String teller : List.of("teller-a", "teller-b")) {
            Ui.click(threads, Timelines.at(timeline, threads, teller,
                    Double.parseDouble(wait[1]) + Double.parseDouble(wait[2]) / 2), 1, 1);
            Timelines.awaitSpoken(threads, teller);
            Timelines.awaitSpoken(threads, "pthread_mutex_lock in transfer");
        }
        Grid waits = grid("waits");
        assertEquals(Set.of("teller-a transfer", "teller-b transfer"),
                Set.copyOf(shown(waits, "thread", "function").subList(0, 2)));
        Ui.press("Return");
        awaitPane(PaneKind.CODE);
        Grid source = grid("source");
        assertEquals("pthread_mutex_lock(&accounts[1 - from]);", Ui.get(() -> source.rows().stream()
                .filter(row -> row.integer("total") > 0 && row.text("text").contains("pthread_mutex_lock"))
                .max(Comparator.comparingDouble(row -> row.real("total_percent"))).orElseThrow().text("text").strip()));
    }

    @Test
    public void theMarkerListsItsSamplesAndLeadsToTheirCode() {
        Timeline timeline = Timelines.open(demoReport());
        ChartsCanvas charts = Ui.find(ChartsCanvas.class);
        Timelines.drag(charts, Timelines.at(timeline, charts, "CPU activity", 0.5),
                Timelines.at(timeline, charts, "CPU activity", 0.9));
        Span marker = Ui.await(timeline::marker, span -> span != null && span.toNs() > 0.89e9, "the stretched marker");
        Ui.settle();
        String range = "--from " + marker.fromNs() / 1e9 + " --to " + marker.toNs() / 1e9;
        assertFalse(Ui.get(() -> timeline.site().session().selection().hasRange()));
        Grid samples = grid("cross-section");
        Ui.awaitEqual(
                Programs.report(demoReport(), range, "function", "self").stream().filter(row -> !row.endsWith(" 0"))
                        .toList(),
                () -> samples.rows().stream().map(row -> row.text("function") + " " + row.integer("self")).toList());
        double busy = Double.parseDouble(
                Programs.report(demoReport(), range + " --view timeline --series activity --bins 1", "value").get(0));
        Timelines.awaitSpoken(charts,
                ": " + Timelines.rounded(busy) + "%");
        double ran = Double.parseDouble(
                Programs.report(demoReport(), range + " --view thread-times --merge-threads", "running").get(0));
        Timelines.awaitSpoken(Ui.find(ThreadsCanvas.class), "Running: " + Timelines.rounded(ran * 1000) + " ms");
        clickCell(samples, "function", "median", 1, 2);
        awaitPane(PaneKind.CODE);
        assertEquals("median", Ui.get(() -> ((ReportEditor) timeline.site()).pane().function().name()));
    }

    @Test
    public void theKeyboardReachesACrowdOfThreads() throws IOException {
        Path report = Timelines.synthetic(64, 2000);
        Timeline timeline = Timelines.open(report);
        ChartsCanvas charts = Ui.find(ChartsCanvas.class);
        ThreadsCanvas threads = Ui.find(ThreadsCanvas.class);
        Ui.settle();
        Ui.awaitTrue("the focus", charts::isFocusControl);
        Ui.press("Down", "space");
        Ui.await(charts::titles, titles -> titles.contains("Cortex-A76 \u00d732"), "the clusters");
        Ui.press("space");
        Ui.awaitEqual(64L, () -> charts.titles().stream().filter(title -> title.startsWith("Core ")).count());

        Ui.press("Home", "ctrl+Right", "shift+ctrl+Right", "c");
        Selection selection =
                Ui.await(() -> timeline.site().session().selection(), Selection::hasRange, "the calipers");
        Ui.press("z");
        Ui.await(() -> timeline.axis().view().lengthNs(), ns -> ns < 1.2 * (selection.toNs() - selection.fromNs()),
                "the zoom");
        Ui.press("Escape", "0");
        Ui.awaitEqual(new Span(0, 10_000_000_000L), () -> timeline.axis().view());

        filter("worker-1999");
        Ui.awaitEqual(List.of("synthetic-49", "worker-1999"), threads::titles);
        Ui.press("Return", "Down", "Down", "space");
        Ui.awaitEqual(List.of(2999), () -> timeline.site().session().selection().threads());
        Timelines.awaitSpoken(charts, "All threads: ");
        switchTo(PaneKind.FUNCTIONS);
        Grid functions = grid("functions");
        assertEquals(Programs.report(report, "--tid 2999", "function", "self"), shown(functions, "function", "self"));
    }

    @Test
    public void lostRecordsAreAGapAndNotZero() throws IOException {
        Timeline timeline = Timelines.open(Timelines.synthetic(2, 5));
        ChartsCanvas charts = Ui.find(ChartsCanvas.class);
        Ui.click(charts, Timelines.at(timeline, charts, "CPU activity", 7.12), 1, 1);
        Ui.await(timeline::marker, Objects::nonNull, "the marker");
        Ui.press("w", "w", "w");
        Ui.awaitEqual(1_250_000_000L, () -> timeline.axis().view().lengthNs() / 10 * 10);
        Ui.click(charts, Timelines.at(timeline, charts, "CPU activity", 7.1), 1, 1);
        Timelines.awaitSpoken(charts, "no data");
        Ui.click(charts, Timelines.at(timeline, charts, "Board power", 7.15), 1, 1);
        Timelines.awaitSpoken(charts, " W");
    }
}
