package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

import org.eclipse.core.runtime.Platform;
import org.junit.Test;
import org.osgi.framework.Bundle;
import org.pathline.core.Cancellation;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Report;
import org.pathline.core.View;
import org.pathline.core.internal.Native;
import org.pathline.ui.internal.editor.ReportEditor;

/** The rules of the native boundary. */
public class NativeTest extends WorkbenchTest {
    @Test
    public void everyBundleResolves() {
        assertEquals(List.of(), Arrays.stream(Platform.getBundle(Platform.PI_RUNTIME).getBundleContext().getBundles())
                .filter(bundle -> bundle.getState() == Bundle.INSTALLED).toList());
    }

    /** The guard is on in every other test too, where a call from this thread would be logged and fail it. */
    @Test
    public void noNativeCallRunsOnTheUserInterfacesThread() throws PathlineException {
        assertTrue(Arrays.stream(Native.class.getDeclaredMethods()).map(java.lang.reflect.Method::getModifiers)
                .filter(java.lang.reflect.Modifier::isNative).noneMatch(java.lang.reflect.Modifier::isStatic));
        try (Report report = new Report(demoReport())) {
            Ui.run(() -> {
                assertThrows(IllegalStateException.class, Native::get);
                assertThrows(IllegalStateException.class, () -> report.query(new Query(View.INFO), new Cancellation()));
                assertThrows(IllegalStateException.class, report::close);
            });
        }
    }

    @Test
    public void closedHandlesAreRefused() throws PathlineException {
        Report closed = new Report(demoReport());
        closed.close();
        // It takes the closed one's slot.
        try (Report other = new Report(demoReport())) {
            closed.close();
            assertTrue(
                    assertThrows(PathlineException.class, () -> closed.query(new Query(View.INFO), new Cancellation()))
                            .isCancellation());
            assertEquals(1, other.query(new Query(View.INFO), new Cancellation()).size());
        }
    }

    @Test
    public void cancellationEndsAQuery() throws PathlineException {
        Cancellation cancellation = new Cancellation();
        cancellation.request();
        try (Report report = new Report(LargeReportTest.largeReport())) {
            assertTrue(
                    assertThrows(PathlineException.class, () -> report.query(new Query(View.FUNCTIONS), cancellation))
                            .isCancellation());
        }
    }

    @Test
    public void closingWhileItOpensLeaksNothing() throws PathlineException {
        Path report = LargeReportTest.largeReport();
        for (int round = 0; round < 6; round++) {
            ReportEditor editor = Ui.get(() -> ReportEditor.open(Ui.page(), report).orElseThrow());
            if (round % 2 == 1) {
                Ui.awaitTrue("the report to open", () -> editor.session().isOpen());
            }
            Ui.run(() -> Ui.page().closeEditor(editor, false));
        }
        Ui.settle();
        assertEquals(0, Native.get().countHandles());
    }
}
