package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.grid.Grid;

/** test_killed.py runs this in the workspace of {@link KilledTest}. */
public class AfterKillTest extends WorkbenchTest {
    @Test
    public void aDoubleClickShowsAllThatWasRecorded() {
        clickEntry("board-1", 1, 2);
        DialogTest.awaitReport("board-1");
        Grid functions = grid("functions");
        Ui.settle();
        assertEquals(Programs.report(Captures.folder().resolve("board-1.plc"), "--view functions", "function", "self"),
                shown(functions, "function", "self"));
    }
}
