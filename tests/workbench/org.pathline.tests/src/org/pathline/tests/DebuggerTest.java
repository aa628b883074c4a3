package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Set;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.model.IProcess;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;

/** The flows through the platform's own debug API, with real gdb behind it; and what can go wrong in them. */
public class DebuggerTest extends DebuggerFlows {
    @Before
    public void offerBreakpoints() {
        GdbBreakpoints.isOffered = true;
    }

    @After
    public void withdrawBreakpoints() {
        GdbBreakpoints.isOffered = false;
    }

    @Override
    protected ILaunchConfiguration debugConfiguration() throws CoreException {
        return Phases.configuration(Gdb.TYPE, "100").doSave();
    }

    @Test
    public void aDebuggerThatMisleadsOrIsSilentIsNeverResumedInVain() throws CoreException, IOException {
        ILaunch launch = debugTo("first stop");
        IProcess process = launch.getDebugTarget().getProcess();
        process.setAttribute(IProcess.ATTR_PROCESS_ID, Long.toString(ProcessHandle.current().pid()));
        Ui.clickTool("Profile to Next Stop");
        assertTrue(Ui.dismiss("Profile to Next Stop").contains("is not on this machine"));

        process.setAttribute(IProcess.ATTR_PROCESS_ID, null);
        ILaunchConfigurationWorkingCopy copy = launch.getLaunchConfiguration().getWorkingCopy();
        copy.setAttribute(Keys.SETTINGS, List.of("event=no-such-counter"));
        copy.doSave();
        Ui.clickTool("Profile to Next Stop");
        assertTrue(Ui.dismiss("Cannot Capture").contains("no-such-counter"));
        Phases.settle();
        assertTrue(launch.getDebugTarget().isSuspended());

        // Without an id it is the only traced instance of the program; without a next stop, the capture ends with it.
        copy.removeAttribute(Keys.SETTINGS);
        copy.doSave();
        Ui.clickTool("Profile to Next Stop");
        Ui.awaitTrue("the program to end", launch::isTerminated);
        Phases.settle();
        assertEquals(Set.of("between", "after"), Phases.sampledPhases(Phases.awaitReport()));
    }

    @Test
    public void withoutADebuggerTheCommandsSayWhatIsMissing() throws CoreException {
        GdbBreakpoints.isOffered = false;
        Phases.profile(Phases.configuration(Keys.TYPE, "50"));
        ReportEditor report = Phases.awaitReport();
        for (List<String> each : List.of(List.of("ctrl+shift+b", "Toggle Breakpoint", "No installed debugger"),
                List.of("ctrl+shift+d", "Debug to Here", "No launch configuration"))) {
            showPane(report, PaneKind.FUNCTIONS);
            select(grid("functions"), "between");
            Ui.press(each.get(0));
            assertTrue(Ui.dismiss(each.get(1)).contains(each.get(2)));
        }
        assertEquals(List.of(), breakpoints());
    }
}
