package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IProjectDescription;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.Platform;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.junit.Assume;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.Test;
import org.pathline.debug.internal.hotspots.HotspotsView;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.panes.PaneKind;

/** The flows with real CDT and gdb. session.sh runs them in the installation that PATHLINE_CDT names. */
public class CdtTest extends DebuggerFlows {
    @BeforeClass
    public static void needCdt() {
        Assume.assumeTrue("This workbench has no CDT; PATHLINE_CDT names an Eclipse installation that has",
                Platform.getBundle("org.eclipse.cdt.dsf.gdb.ui") != null);
    }

    @Before
    public void makeItACProject() throws CoreException {
        makeACProject(Phases.project());
    }

    static void makeACProject(IProject project) throws CoreException {
        // The indexer reports each of its runs in the log.
        InstanceScope.INSTANCE.getNode("org.eclipse.cdt.core/indexer").put("indexerId",
                "org.eclipse.cdt.core.nullindexer");
        IProjectDescription description = project.getDescription();
        description.setNatureIds(new String[]{"org.eclipse.cdt.core.cnature"});
        project.setDescription(description, null);
    }

    @Override
    protected ILaunchConfiguration debugConfiguration() throws CoreException, IOException {
        ILaunchConfigurationWorkingCopy copy = Phases.configuration(Keys.CDT_TYPE, "100");
        copy.setAttribute(Keys.CDT_START_MODE, "run");
        copy.setAttribute(Keys.CDT_STOPS_AT_MAIN, false);
        return copy.doSave();
    }

    protected String expectedOutput() {
        return "runs in " + Phases.folder() + " with [100]";
    }

    @Test
    public void aLaunchOfCdtIsProfiledAsItStands() throws CoreException, IOException {
        ILaunchConfiguration configuration = debugConfiguration();
        Map<String, Object> before = configuration.getAttributes();
        ILaunch launch = configuration.launch(ILaunchManager.PROFILE_MODE, null);
        Phases.awaitOutput(launch, expectedOutput());
        ReportEditor report = Phases.awaitReport();
        assertEquals(Set.of("before", "between", "after"), Phases.sampledPhases(report));
        showPane(report, PaneKind.FUNCTIONS);
        clickCell(grid("functions"), "function", "between", 1, 2);
        assertEquals(Phases.line("hot"), awaitSource("phases.c"));
        assertEquals("org.eclipse.cdt.ui.editor.CEditor", Ui.get(() -> Ui.page().getActiveEditor().getSite().getId()));
        ruler();
        showPerspective("org.eclipse.cdt.ui.CPerspective");
        show(HotspotsView.ID);
        grid("hotspots.lines");
        picture("heat");

        Ui.display().asyncExec(() -> DebugUITools.openLaunchConfigurationDialogOnGroup(Ui.window(),
                new StructuredSelection(configuration), IDebugUIConstants.ID_PROFILE_LAUNCH_GROUP));
        Shell dialog = Ui.dialog("Profile Configurations");
        Ui.find(dialog, Text.class, text -> text.getText().equals("100"));
        picture("dialog");
        Ui.close(dialog, "Close");
        assertEquals(before, configuration.getAttributes());
    }

    @Test
    public void debugToHereMakesAConfigurationLikeTheProfiledOne() throws CoreException {
        Phases.profile(Phases.configuration(Keys.TYPE, "100"));
        showPane(Phases.awaitReport(), PaneKind.FUNCTIONS);
        Grid functions = grid("functions");
        clickCell(functions, "function", "between", 3, 1);
        Menus.choose(functions, "Debug to Here");
        showDebugPerspective();
        awaitStop("hot");
        Phases.settle();
        picture("new-configuration");
        ILaunchManager manager = DebugPlugin.getDefault().getLaunchManager();
        ILaunchConfiguration[] made =
                manager.getLaunchConfigurations(manager.getLaunchConfigurationType(Keys.CDT_TYPE));
        assertEquals(1, made.length);
        assertEquals("100", made[0].getAttribute(Keys.CDT.arguments(), ""));
        assertEquals(List.of(), breakpoints());
    }
}
