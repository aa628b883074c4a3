package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;
import org.pathline.ui.internal.source.ActiveReport;

/** test_run.py runs this in a workspace that was closed with a report behind its source. */
public class RestartTest {
    @Test
    public void theHeatAndTheReportAreBack() {
        assertEquals("denoise.c", Ui.get(() -> Ui.page().getActiveEditor().getTitle()));
        WorkbenchTest.ruler();
        Ui.run(() -> {
            ReportEditor report = ReportEditor.showing(ActiveReport.get().orElseThrow().path()).get(0);
            Ui.page().activate(report);
            report.navigate(PaneKind.FUNCTIONS, null);
        });
        assertEquals("median", WorkbenchTest.shown(WorkbenchTest.grid("functions"), "function").get(0));
    }
}
