package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.core.sourcelookup.ISourceContainer;
import org.eclipse.debug.core.sourcelookup.containers.DirectorySourceContainer;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.debug.ui.IDebugView;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.swt.custom.CTabFolder;
import org.eclipse.swt.widgets.Group;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.part.ISetSelectionTarget;
import org.junit.Test;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.debug.internal.Problem;
import org.pathline.debug.internal.launch.Configuration;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.debug.internal.launch.SourceLookup;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.data.CaptureJob;
import org.pathline.ui.internal.data.TaskJob;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;

/** Profile As, and Pathline's own launch type. */
public class LaunchTest extends ProjectTest {
    private static ILaunchManager manager() {
        return DebugPlugin.getDefault().getLaunchManager();
    }

    private static Tree selectProgram() {
        StructuredSelection program = new StructuredSelection(Phases.project().getFile(Phases.NAME));
        // The explorer hears of a new project a little later.
        Ui.awaitEqual(program, () -> {
            ((ISetSelectionTarget) Ui.page().showView(IPageLayout.ID_PROJECT_EXPLORER)).selectReveal(program);
            return Ui.page().getSelection() instanceof IStructuredSelection now ? new StructuredSelection(now.toList())
                    : null;
        });
        // The focus may have gone with the page that the explorer shows for an empty workspace.
        Tree explorer = Ui.find(Ui.window(), Tree.class, tree -> tree.getSelectionCount() == 1
                && program.getFirstElement().equals(tree.getSelection()[0].getData()));
        Ui.click(explorer, () -> explorer.getSelection()[0].getBounds(), 1, 1);
        Ui.awaitTrue("the focus", explorer::isFocusControl);
        return explorer;
    }

    @Test
    public void theContextMenuHasProfileAs() {
        Tree explorer = selectProgram();
        Ui.press("shift+F10");
        Menus.choose(explorer, "Profile As", "1 Program with Pathline");
        assertEquals(Set.of("before", "between", "after"), Phases.sampledPhases(Phases.awaitReport()));
    }

    @Test
    public void theShortcutProfilesAProgramAndTheDialogEditsItsLaunch() throws CoreException {
        selectProgram();
        Ui.press("alt+shift+p", "p");
        assertEquals(Set.of("before", "between", "after"), Phases.sampledPhases(Phases.awaitReport()));
        Phases.awaitOutput(manager().getLaunches()[0], "runs in " + Phases.folder() + " with");
        picture("shortcut");
        Ui.run(() -> Ui.page().closeAllEditors(false));

        ILaunchConfiguration made = manager().getLaunchConfigurations()[0];
        Ui.display().asyncExec(() -> DebugUITools.openLaunchConfigurationDialogOnGroup(Ui.window(),
                new StructuredSelection(made), IDebugUIConstants.ID_PROFILE_LAUNCH_GROUP));
        Shell dialog = Ui.dialog("Profile Configurations");
        List<Text> fields = Ui.all(Ui.find(dialog, Group.class, any -> true), Text.class);
        Ui.type(fields.get(2), "20 \"${project_name:phases} & $HOME\"");
        Ui.type(fields.get(3), "/");
        CTabFolder tabs = Ui.find(dialog, CTabFolder.class, any -> true);
        for (int index : List.of(0, 2, 1)) {
            Ui.click(tabs, () -> tabs.getItem(index).getBounds(), 1, 1);
            Ui.awaitEqual(index, tabs::getSelectionIndex);
            picture("tab-" + index);
        }
        Ui.close(dialog, "Profile");
        Phases.awaitReport();
        ILaunch[] launches = manager().getLaunches();
        Phases.awaitOutput(launches[launches.length - 1], "runs in / with [phases & $HOME]");
        assertEquals(1, manager().getLaunchConfigurations().length);
        assertEquals(1, made.getAttribute(Keys.VERSION, 0));

        // The toolbar's button, while the report is in front.
        IEditorPart last = Ui.get(() -> Ui.page().getActiveEditor());
        Ui.clickTool("Profile");
        Ui.awaitTrue("another report", () -> Ui.page().getActiveEditor() instanceof ReportEditor next && next != last);
        Ui.settle();
        picture("button");
    }

    @Test
    public void terminateInTheDebugViewKeepsTheCapture() throws CoreException {
        ILaunchConfigurationWorkingCopy endless = Phases.configuration(Keys.TYPE, "9000000");
        endless.setAttribute(ILaunchManager.ATTR_ENVIRONMENT_VARIABLES, Map.of("GREETING", "a b=c"));
        endless.setAttribute(Keys.SETTINGS, List.of("event=page-faults"));
        show(IDebugUIConstants.ID_DEBUG_VIEW);
        ILaunch launch = Phases.profile(endless);
        Phases.awaitOutput(launch, "and [a b=c]");
        awaitSamples();
        Ui.find(Ui.window(), Tree.class, tree -> tree.getItemCount() > 0 && tree.getItem(0).getData() == launch);
        picture("running");
        Ui.run(() -> ((IDebugView) Ui.page().showView(IDebugUIConstants.ID_DEBUG_VIEW)).getViewer()
                .setSelection(new StructuredSelection(launch)));
        Ui.clickTool("Terminate");
        Ui.awaitTrue("the launch to end", launch::isTerminated);
        ReportEditor report = Phases.awaitReport();
        assertEquals(Set.of("before"), Phases.sampledPhases(report));
        assertEquals(List.of("page-faults"), Programs.report(report.session().path(), "--view counters", "counter"));
    }

    @Test
    public void theProgramIsCopiedToABoardThatThenVanishes() throws CoreException, IOException {
        ILaunchConfigurationWorkingCopy copy = Phases.configuration(Keys.TYPE, "9000000");
        ILaunch launch;
        try (Board board = new Board()) {
            copy.setAttribute(Keys.SETTINGS, board.sshOptions().with(Key.TARGET, board.address()).toLines());
            copy.setAttribute(Keys.COPIES, true);
            copy.setAttribute(Keys.REMOTE_PATH, board.folder().toString());
            Phases.profile(copy);
            assertTrue(Ui.dismiss("Cannot Profile " + copy.getName()).contains("it is a folder"));

            Path remote = board.folder().resolve("it's new/$(phases)");
            copy.setAttribute(Keys.REMOTE_PATH, remote.toString());
            launch = Phases.profile(copy);
            Phases.awaitOutput(launch, remote + " runs in");
            assertEquals(-1, Files.mismatch(remote, Phases.folder().resolve(Phases.NAME)));
            awaitSamples();
        }
        assertTrue(Ui.dismiss("Cannot Capture").contains("127.0.0.1"));
        Ui.awaitTrue("the launch to end", launch::isTerminated);
        assertEquals(Set.of("before"), Phases.sampledPhases(Phases.awaitReport()));
    }

    @Test
    public void aDebuggersLaunchIsProfiledWhereItDebugs() throws CoreException, Problem {
        ILaunchConfigurationWorkingCopy copy = Phases.configuration(Gdb.TYPE, "");
        copy.setAttribute(Keys.CDT_START_MODE, "remote");
        for (Map.Entry<String, String> each : Map.of("board.example", "ssh://board.example", "2001:db8::7",
                "ssh://[2001:db8::7]", "localhost", "").entrySet()) {
            copy.setAttribute(Keys.CDT_HOST, each.getKey());
            assertEquals(each.getValue(), new Configuration(copy).settings().get(Key.TARGET));
        }
        copy.setAttribute(Keys.CDT_CONNECTION, "deleted");
        assertTrue(
                assertThrows(Problem.class, () -> new Configuration(copy).settings()).getMessage().contains("deleted"));
        copy.setAttribute(Keys.SETTINGS, List.of("target=ssh://chosen"));
        assertEquals("ssh://chosen", new Configuration(copy).settings().get(Key.TARGET));
    }

    /** Until some are in the capture, which is later than the agent tells of them. */
    private static void awaitSamples() {
        Ui.awaitTrue("samples",
                () -> TaskJob.running().stream().filter(CaptureJob.class::isInstance)
                        .flatMap(job -> job.progress().stream())
                        .anyMatch(event -> event.samples() > 600));
    }

    @Test
    public void aLaunchThatCannotStartSaysWhyAndLeavesNothing() throws CoreException {
        for (Map.Entry<String, Map<String, Object>> each : Map.<String, Map<String, Object>>of("does not exist",
                Map.of(Keys.OWN.program(), "build/absent"), "names no program", Map.of(Keys.OWN.program(), ""),
                "no_such_variable", Map.of(Keys.OWN.arguments(), "${no_such_variable}"), "version 2",
                Map.of(Keys.VERSION, 2), "only over SSH",
                Map.of(Keys.COPIES, true, Keys.SETTINGS, List.of("target=127.0.0.1:1"))).entrySet()) {
            ILaunchConfigurationWorkingCopy faulty = Phases.configuration(Keys.TYPE, "");
            each.getValue().forEach(faulty::setAttribute);
            Phases.profile(faulty);
            String message = Ui.dismiss("Cannot Profile " + faulty.getName());
            assertTrue(message, message.contains(each.getKey()));
            assertEquals(0, manager().getLaunches().length);
        }
    }

    @Test
    public void theLaunchsSourceLookupComesFirstAndTheProjectHasTheDebugFile() throws CoreException, IOException {
        Path elsewhere = Files.createTempDirectory(Path.of("").toAbsolutePath(), "sources");
        Programs.run("cp", Phases.source().getLocation(), elsewhere);
        Programs.runIn(Phases.folder(), "strip", "-o", elsewhere.resolve("stripped"), Phases.NAME);
        ILaunchConfigurationWorkingCopy copy = Phases.configuration(Keys.TYPE, "50");
        copy.setAttribute(Keys.OWN.program(), elsewhere.resolve("stripped").toString());
        SourceLookup lookup = new SourceLookup();
        lookup.setSourceContainers(new ISourceContainer[]{new DirectorySourceContainer(elsewhere.toFile(), false)});
        copy.setAttribute(ILaunchConfiguration.ATTR_SOURCE_LOCATOR_MEMENTO, lookup.getMemento());
        Phases.profile(copy);
        showPane(Phases.awaitReport(), PaneKind.FUNCTIONS);
        clickCell(grid("functions"), "function", "between", 1, 2);
        assertEquals(Phases.line("hot"), awaitSource("phases.c"));
        assertEquals(Optional.of(elsewhere.resolve("phases.c")),
                Ui.get(() -> Inputs.pathOf(Ui.page().getActiveEditor().getEditorInput())));
    }
}
