package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.editor.ReportEditor;

/** test_restart.py runs these in turn, in two workbenches with one workspace. */
public class RestartTest {
    @Test
    public void leaveAReportBehindItsSource() {
        WorkbenchTest.findDemoSources();
        WorkbenchTest.open(WorkbenchTest.demoReport());
        Ui.run(() -> Ui.page().openEditor(Inputs.of(Programs.ROOT.resolve("demo/denoise.c")),
                "org.eclipse.ui.DefaultTextEditor"));
        WorkbenchTest.ruler();
    }

    @Test
    public void theHeatAndTheReportAreBack() {
        assertEquals("denoise.c", Ui.get(() -> Ui.page().getActiveEditor().getTitle()));
        WorkbenchTest.ruler();
        Ui.run(() -> Ui.page().activate(ReportEditor.showing(WorkbenchTest.demoReport()).get(0)));
        assertEquals("median", WorkbenchTest.shown(WorkbenchTest.grid("functions"), "function").get(0));
    }
}
