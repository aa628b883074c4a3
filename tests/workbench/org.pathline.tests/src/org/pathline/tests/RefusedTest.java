package org.pathline.tests;

import static org.junit.Assert.assertFalse;

import java.nio.file.Files;

import org.junit.Test;
import org.pathline.ui.internal.data.Captures;

/** Runs in a workbench of its own, whose perf_event_open is refused; see test_run.py. */
public class RefusedTest extends WorkbenchTest {
    @Test
    public void refusedSampling() {
        startCapture('"' + Programs.DEMO.toString() + '"');
        BadInputTest.expectDialog("Cannot Capture", "perf_event");
        assertFalse(Files.exists(Captures.folder().resolve("pathline-demo-1.plc")));
    }
}
