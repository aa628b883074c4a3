package org.pathline.tests;

import org.junit.Test;
import org.pathline.ui.internal.panes.PaneKind;

/** Takes the picture of SPE in docs/images; screenshots.sh runs it. */
public class SpeScreenshots extends WorkbenchTest {
    @Test
    public void memory() {
        SpeTest.openSpe();
        switchTo(PaneKind.MEMORY);
        grid("memory-accesses");
        Screenshots.take("spe-memory");
    }
}
