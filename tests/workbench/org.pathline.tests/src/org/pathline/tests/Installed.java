package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

import org.eclipse.core.runtime.Platform;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfigurationType;
import org.eclipse.swt.widgets.Shell;
import org.junit.Test;
import org.pathline.core.Host;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.editor.ReportEditor;

/** What tests/package runs, one at a time, in an Eclipse that has Pathline from a package. */
public class Installed extends DialogTest {
    @Test
    public void profilesAProgram() throws IOException {
        assumeSampling();
        startCapture('"' + Programs.DEMO.toString() + "\" 150");
        grid("functions");
        // The live table's first rows may hold only the start of the program.
        Ui.settle();
        assertEquals("median", shown(grid("functions"), "function").get(0));
        assertTrue(Arrays.stream(DebugPlugin.getDefault().getLaunchManager().getLaunchConfigurationTypes())
                .map(ILaunchConfigurationType::getPluginIdentifier).anyMatch("org.pathline.debug"::equals));
    }

    /** Wherever a user may begin. Like every test, it fails if a stack trace reaches the log. */
    private static void expectRefusal(String cause) throws IOException {
        dataView();
        awaitText(cause);

        Shell counters = openDialog("Counter Configuration");
        Ui.find(counters, Surface.class, each -> each.spoken().contains(cause));
        Ui.close(counters, "Cancel");

        startCapture("anything");
        BadInputTest.expectDialog("Cannot Capture", cause);

        Path report = Files.writeString(Captures.folder().resolve("from a colleague.plr"), "");
        Ui.run(() -> ReportEditor.open(Ui.page(), report));
        BadInputTest.expectDialog("Cannot Open the Report", cause);
    }

    @Test
    public void refusesAnOldCLibrary() throws IOException {
        expectRefusal("This system's C library is too old for Pathline.");
    }

    @Test
    public void refusesOtherHosts() throws IOException {
        assertEquals(Platform.OS_WIN32, Platform.getOS());
        expectRefusal("Pathline does not run on Windows.");
        Map.of("macosx aarch64", "Pathline does not run on macOS", "linux riscv64",
                "Pathline does not run on riscv64 processors", "linux aarch64",
                "this installation of Pathline lacks its part for Linux on aarch64").forEach((host, cause) -> {
                    System.setProperty("osgi.os", host.split(" ")[0]);
                    System.setProperty("osgi.arch", host.split(" ")[1]);
                    assertEquals(cause, Host.obstacle().orElseThrow().getMessage());
                });
    }
}
