package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.FileNames;
import org.pathline.ui.internal.data.Captures;

/** test_surroundings.py runs this in a JVM that started in the C locale, with été.plc and its report summer.plr. */
public class AsciiLocaleTest extends DialogTest {
    @Test
    public void whatJavaCannotNameIsExplainedAndTheRestWorks() {
        assertFalse(FileNames.isUsable("é"));
        awaitText("cannot name été.plc");
        picture("list");
        Ui.run(() -> Captures.open(Captures.folder().resolve("summer.plr")));
        assertEquals("median", shown(grid("functions"), "function").get(0));
        Ui.settle();
        Ui.clickTool("Analyse Again");
        assertTrue(Ui.dismiss("Cannot Use the File").contains("LC_ALL=C.UTF-8"));
    }

    @Test
    public void aProgramOfAnyNameIsProfiled() throws IOException {
        assumeSampling();
        Path folder = scratch();
        // Java could not even pass this name on.
        Programs.runIn(folder, "sh", "-c", "cp \"$0\" \"$(printf 'd\\303\\251mo')\"", Programs.DEMO);
        plan(CaptureSettings.DEFAULT.withCommand(List.of(folder + "/démo", "20")));
        Ui.clickTool("Start");
        awaitReport("d_mo-1");
        assertTrue(shown(grid("functions"), "function", "image").contains("median démo"));
    }
}
