package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.junit.BeforeClass;
import org.junit.Test;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.grid.Grid;

/** test_surroundings.py runs this in a German locale, which GTK hands on to the C library. */
public class DecimalCommaTest extends DialogTest {
    @BeforeClass
    public static void theLocaleHasReachedC() {
        assertEquals("0,5", String.format("%.1f", 0.5));
        assertTrue(Programs.run("cat", "/proc/" + ProcessHandle.current().pid() + "/maps")
                .contains("de_DE.UTF-8/LC_NUMERIC"));
    }

    @Test
    public void aCommaIsTypedAndShownButNeverExported() throws IOException {
        open(demoReport());
        Ui.press("ctrl+t");
        Shell dialog = Ui.dialog("Select Samples");
        Ui.type(Ui.all(dialog, Text.class).get(1), "0,75");
        Ui.close(dialog, "OK");
        Grid functions = grid("functions");
        Ui.settle();
        List<String> expected = Programs.report(demoReport(), "--to 0.75", "function", "self_percent");
        double share = Double.parseDouble(expected.get(0).split(" ")[1]);
        assertEquals(String.format("%.1f%%", share),
                Ui.get(() -> Formats.cell(functions.rows().get(0), "self_percent")));
        picture("functions");

        List<String> csv = Files.readAllLines(ExportTest.export("CSV", "größen.csv"));
        int column = List.of(csv.get(0).split(",")).indexOf("self_percent");
        assertEquals(share, Double.parseDouble(csv.get(1).split(",")[column]), 0.01);
        assertEquals(Programs.run(Programs.PATHLINE, "export", demoReport(), "--to", "0.75", "--format", "html"),
                Files.readString(ExportTest.export("HTML summary", "größen.html")));
    }

    @Test
    public void aDurationWithACommaEndsTheCapture() throws IOException {
        assumeSampling();
        plan(demo(100_000_000));
        Shell options = openDialog("Capture Options");
        showTab(options, "Capture");
        Ui.type(field(options, "duration"), "0,25");
        Ui.close(options, "OK");
        assertEquals("0.25", planned().get(Key.DURATION));
        Ui.clickTool("Start");
        assertTrue(Double
                .parseDouble(Programs.report(awaitReport("pathline-demo-1"), "--view info", "duration").get(0)) > 0.2);
    }
}
