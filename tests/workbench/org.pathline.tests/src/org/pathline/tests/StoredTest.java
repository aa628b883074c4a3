package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.junit.BeforeClass;
import org.junit.Test;
import org.pathline.core.SourceRule;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.launch.Configuration;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.debug.internal.launch.Origins;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.source.HeatPreferences;
import org.pathline.ui.internal.source.SourceRules;
import org.pathline.ui.internal.timeline.ChartsCanvas;
import org.pathline.ui.internal.timeline.Ruler;

/** test_surroundings.py runs this in a workspace with the files of tests/workbench/fixtures, which never change. */
public class StoredTest extends WorkbenchTest {
    @Test
    public void settingsAreRead() {
        assertFalse(HeatPreferences.isShown());
        assertEquals(7, HeatPreferences.STORE.getInt(HeatPreferences.MARK_PERCENT));
        assertEquals(12, DebugBundle.PREFERENCES.getInt(DebugBundle.HOTSPOT_COUNT));
        assertFalse(DebugBundle.PREFERENCES.getBoolean(DebugBundle.SEARCHES_PROJECTS));
        assertEquals(List.of("command=./camera --frames 3", "event=page-faults@10", "duration=1.5"),
                DialogTest.planned().toLines());
    }

    /** Before the first test ends, which forgets the rules. */
    @BeforeClass
    public static void sourceRulesAreRead() {
        assertEquals(List.of(new SourceRule("/build/camera", "/home/user/camera")), Ui.get(SourceRules::saved));
    }

    @Test
    public void aReportKnowsItsLaunch() throws Problem {
        Configuration launch = new Configuration(Origins.of(demoReport()).orElseThrow());
        assertEquals(List.of("target=ssh://board.example", "rate=high"), launch.chosenSettings().toLines());
        assertEquals(List.of("camera", "build/camera", "--frames 3", "/tmp", "/opt/camera"),
                Stream.of(Keys.OWN.project(), Keys.OWN.program(), Keys.OWN.arguments(), Keys.OWN.folder(),
                        Keys.REMOTE_PATH).map(launch::text).toList());
    }

    @Test
    public void chartsBookmarksSnippetsAndColumnsAreShownAndKept() throws IOException {
        Path layout = Captures.folder().resolve("camera.plr.layout");
        List<String> stored = Files.readAllLines(layout);
        Timelines.open(demoReport());
        ChartsCanvas charts = Ui.find(ChartsCanvas.class);
        List<String> titles = Ui.get(charts::titles);
        assertEquals("Doppelte Last, größer", titles.get(0));
        assertFalse(titles.contains("CPU activity"));
        Timelines.awaitSpoken(Ui.find(Ruler.class), "峰值 \\ peak");

        Ui.click(charts, () -> charts.revealHeading(titles.get(0)), 3, 1);
        Menus.choose(charts, "My Snippets", "Half the load");
        Ui.awaitTrue("the layout to be saved", () -> Files.readString(layout).contains("$activity / 2"));
        Function<List<String>, Set<String>> values =
                lines -> lines.stream().map(line -> line.replaceFirst("^chart\\.\\d+", "")).collect(Collectors.toSet());
        assertTrue(values.apply(Files.readAllLines(layout)).containsAll(values.apply(stored)));

        Grid functions = grid("functions");
        assertFalse(Ui.get(functions::exportedColumns).contains("image"));
        assertEquals(120, (int) Ui.get(() -> functions.cellBounds(0, "self").width));
    }
}
