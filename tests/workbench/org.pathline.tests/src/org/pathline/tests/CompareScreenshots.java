package org.pathline.tests;

import java.nio.file.Path;
import java.util.List;

import org.junit.Test;
import org.pathline.ui.internal.compare.Comparisons;
import org.pathline.ui.internal.data.Captures;

/** Takes docs/images/compare.png; screenshots.sh runs it. */
public class CompareScreenshots extends WorkbenchTest {
    /** Records a copy of the demo, after an edit by sed. */
    private static Path record(String name, String edit) {
        Path folder = Path.of(name).toAbsolutePath();
        Path capture = Captures.folder().resolve(name + ".plc");
        Path report = capture.resolveSibling(name + ".plr");
        Programs.run("mkdir", "-p", Captures.folder());
        Programs.run("cp", "-r", Programs.ROOT.resolve("demo"), folder);
        Programs.runIn(folder, "sed", "-i", edit, "denoise.c");
        Programs.runIn(folder, "sh", "-c", "cc -O2 -g -fno-optimize-sibling-calls -pthread *.c -o camera");
        Programs.runIn(folder, Programs.PATHLINE, "record", "-o", capture, "--no-kernel", "-e", "page-faults", "--",
                "./camera");
        Programs.run(Programs.PATHLINE, "analyze", capture, "-o", report);
        return report;
    }

    @Test
    public void compare() {
        Path before = record("sorting", "");
        Path after = record("half-sorting",
                "s/sorted < WINDOW/sorted <= WINDOW \\/ 2/; s/^static int clamp/__attribute__((noipa)) &/");
        Ui.run(() -> Comparisons.open(List.of(before), List.of(after)));
        grid("compare-functions");
        CompareTest.showTab("Flame Graph");
        Screenshots.take("compare");
    }
}
