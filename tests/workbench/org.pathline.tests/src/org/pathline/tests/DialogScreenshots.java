package org.pathline.tests;

import java.io.IOException;
import java.util.List;

import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Tree;
import org.junit.Test;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;

/** Takes the pictures of the capture dialogs; screenshots.sh runs it. */
public class DialogScreenshots extends DialogTest {
    @Test
    public void options() {
        plan(CaptureSettings.ofLines(List.of("off-cpu=yes", "duration=30", "name=nightly")));
        Shell dialog = openDialog("Capture Options");
        showTab(dialog, "Capture");
        Ui.run(button(dialog, "OK")::setFocus);
        Screenshots.take("capture-options");
    }

    @Test
    public void counters() throws IOException {
        try (Server board = Server.python("listing_agent")) {
            plan(CaptureSettings.DEFAULT.with(Key.TARGET, board.said()[0]).with(Key.EVENT, "cycles",
                    "instructions@1000000",
                    "big/l1d_cache_refill", "spe/ops=load,events=l1d-miss@4096"));
            Shell dialog = openDialog("Counter Configuration");
            Tree tree = Ui.get(CountersTest.awaitAvailable(dialog, "CPU big")::getParent);
            for (String group : List.of("CPU little", "CPU big", "Arm SPE")) {
                Ui.click(tree, CountersTest.awaitAvailable(dialog, group)::getBounds, 1, 2);
            }
            Ui.click(tree, CountersTest.awaitAvailable(dialog, "branch-misses")::getBounds, 1, 1);
            org.eclipse.swt.widgets.Table chosen = Ui.find(dialog, org.eclipse.swt.widgets.Table.class, any -> true);
            Ui.click(chosen, () -> chosen.getItem(3).getBounds(), 1, 1);
            Screenshots.take("counter-configuration");
        }
    }
}
