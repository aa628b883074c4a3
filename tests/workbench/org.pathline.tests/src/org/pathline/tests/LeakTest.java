package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.internal.Callback;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.pathline.core.Report;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;

/** Opens and closes reports, as many as -Dpathline.reports says, and reads every {@link Gauge} before and after. */
public class LeakTest extends WorkbenchTest {
    private static final int REPORTS = Integer.getInteger("pathline.reports", 6);
    /** What the platform may add. A leak gains one or more with each report. */
    private static final int SLACK = 3 + REPORTS / 100;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Before
    public void track() {
        Ui.run(() -> Ui.display().setTracking(true));
    }

    @After
    public void stopTracking() {
        Ui.run(() -> Ui.display().setTracking(false));
    }

    private static Map<Gauge, Long> readAll() {
        Ui.settle();
        return Arrays.stream(Gauge.values())
                .collect(Collectors.toMap(gauge -> gauge, Gauge::read, (one, other) -> one, TreeMap::new));
    }

    private static Map<Gauge, Long> growthSince(Map<Gauge, Long> before) {
        Map<Gauge, Long> growth = readAll();
        growth.replaceAll((gauge, now) -> now - before.get(gauge));
        return growth;
    }

    private static List<Gauge> leaksIn(Map<Gauge, Long> growth) {
        return growth.keySet().stream().filter(gauge -> growth.get(gauge) > (gauge.isExact ? 0 : SLACK)).toList();
    }

    private static void useAndClose() {
        ReportEditor editor = open(demoReport());
        for (PaneKind kind : EnumSet.complementOf(EnumSet.of(PaneKind.MEMORY))) {
            Ui.run(() -> editor.navigate(kind, editor.pane().picked()));
            Ui.settle();
        }
        Gauge.watch(editor.session());
        Ui.run(() -> Ui.page().closeEditor(editor, false));
    }

    private static boolean isQuerying() {
        return Thread.getAllStackTraces().values().stream()
                .anyMatch(stack -> stack.length > 0 && stack[0].getMethodName().equals("runQuery"));
    }

    /** It asks again and again, until a query is seen to run in the library. */
    private static void closeInMidQuery() {
        Path large = LargeReportTest.largeReport();
        ReportEditor editor = Ui.get(() -> ReportEditor.open(Ui.page(), large).orElseThrow());
        Ui.awaitTrue("the report to open", editor.session()::isOpen);
        Ui.run(() -> editor.navigate(PaneKind.CALL_GRAPH, null));
        Gauge.watch(editor.session());
        Ui.awaitTrue("a query", () -> {
            if (isQuerying()) {
                return Ui.page().closeEditor(editor, false);
            }
            if (Job.getJobManager().find(Activator.JOB_FAMILY).length == 0) {
                editor.session().foldInlined(false);
            }
            return false;
        });
    }

    @Test
    public void closedReportsLeaveNothing() {
        // The first fill the caches of icons and fonts.
        useAndClose();
        closeInMidQuery();
        Map<Gauge, Long> before = readAll();
        for (int report = 0; report < REPORTS; report++) {
            useAndClose();
            if (report % 10 == 0) {
                closeInMidQuery();
            }
        }
        Instant deadline = Instant.now().plus(PATIENCE);
        Map<Gauge, Long> growth = growthSince(before);
        while (!leaksIn(growth).isEmpty() && Instant.now().isBefore(deadline)) {
            growth = growthSince(before);
        }
        System.out.println("test:     growth over " + REPORTS + " reports: " + growth);
        assertEquals(growth.toString(), List.of(), leaksIn(growth));
        assertEquals(0, Gauge.HANDLES.read());
        assertEquals(0, Gauge.NATIVE_BYTES.read());
    }

    static long neverCalled() {
        return 0;
    }

    @Test
    public void everyGaugeNoticesALeak() throws Exception {
        Path path = demoReport();
        Map<Gauge, Long> before = readAll();
        List<AutoCloseable> leaked = new ArrayList<>();
        try {
            for (int round = 0; round < 4 * SLACK; round++) {
                leaked.add(new Report(path));
                Gauge.watch(leaked.get(leaked.size() - 1));
                Image image = Ui.get(() -> new Image(Ui.display(), 1, 1));
                leaked.add(() -> Ui.run(image::dispose));
                // SWT holds the target of a callback by a global reference.
                Callback callback = Ui.get(() -> new Callback(LeakTest.class, "neverCalled", 0));
                leaked.add(() -> Ui.run(callback::dispose));
                CompletableFuture<Void> release = new CompletableFuture<>();
                Thread thread = new Thread(release::join);
                thread.start();
                leaked.add(() -> release.complete(null));
                leaked.add(thread::join);
            }
            leaked.add(new Server(Map.of(), "cat"));
            assertEquals(List.of(Gauge.values()), leaksIn(growthSince(before)));
        } finally {
            for (AutoCloseable each : leaked) {
                each.close();
            }
        }
    }
}
