package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.ui.internal.source.HeatPreferences;

/** test_surroundings.py runs this in a workspace whose settings have version 2. */
public class NewerWorkspaceTest {
    @Test
    public void itIsRefusedByNameAndNotRead() {
        String message = Ui.dismiss("Settings of a Newer Pathline");
        assertTrue(message, message.contains("version 2") && message.contains("version 1"));
        assertTrue(HeatPreferences.isShown());
        assertEquals(CaptureSettings.DEFAULT, DialogTest.planned());

        HeatPreferences.STORE.setValue(HeatPreferences.MARK_PERCENT, 3);
        DialogTest.plan(DialogTest.demo(1));
    }
}
