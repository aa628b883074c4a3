package org.pathline.tests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IncrementalProjectBuilder;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.IBreakpointManager;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.ui.IEditorReference;
import org.eclipse.ui.console.TextConsole;
import org.eclipse.ui.ide.IDE;
import org.eclipse.ui.texteditor.ITextEditor;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.launch.Keys;
import org.pathline.ui.internal.editor.ReportEditor;

/** A project of the workspace with tests/workloads/debug/phases.c, built. */
final class Phases {
    static final String NAME = "phases";
    private static final Path ORIGINAL = Programs.ROOT.resolve("tests/workloads/debug/phases.c");

    private Phases() {
    }

    static IProject project() {
        return ResourcesPlugin.getWorkspace().getRoot().getProject(NAME);
    }

    static Path folder() {
        return project().getLocation().toFile().toPath();
    }

    static IFile source() {
        return project().getFile("phases.c");
    }

    static void create() throws CoreException {
        project().create(null);
        project().open(null);
        Programs.run("cp", ORIGINAL, folder());
        build();
        // At the first build after a project opens, the platform deletes its breakpoints that are not persisted.
        ResourcesPlugin.getWorkspace().build(IncrementalProjectBuilder.INCREMENTAL_BUILD, null);
    }

    static void build(String... flags) throws CoreException {
        Programs.runIn(folder(),
                Stream.concat(Stream.of("gcc", "-O0", "-g", "-o", NAME, "phases.c"), Stream.of(flags)).toArray());
        project().refreshLocal(IResource.DEPTH_INFINITE, null);
    }

    /** With the launches, configurations and breakpoints that the test made. */
    static void delete() throws CoreException {
        ILaunchManager manager = DebugPlugin.getDefault().getLaunchManager();
        for (ILaunch launch : manager.getLaunches()) {
            if (launch.canTerminate()) {
                (launch.getDebugTarget() == null ? launch : launch.getDebugTarget()).terminate();
                Ui.awaitTrue("the launch to end", launch::isTerminated);
            }
        }
        settle();
        manager.removeLaunches(manager.getLaunches());
        for (ILaunchConfiguration configuration : manager.getLaunchConfigurations()) {
            configuration.delete();
        }
        IBreakpointManager breakpoints = DebugPlugin.getDefault().getBreakpointManager();
        breakpoints.removeBreakpoints(breakpoints.getBreakpoints(), true);
        Ui.run(() -> Ui.page().closeAllEditors(false));
        project().delete(true, true, null);
    }

    static void settle() {
        Ui.awaitEqual(0, () -> Job.getJobManager().find(DebugBundle.ID).length);
        Ui.settle();
    }

    /** The line, from 1, that has the comment "line: MARK". */
    static int line(String mark) {
        try {
            List<String> lines = Files.readAllLines(ORIGINAL);
            return IntStream.range(0, lines.size()).filter(index -> lines.get(index).contains("line: " + mark + " "))
                    .findFirst().orElseThrow() + 1;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static ITextEditor edit() {
        return (ITextEditor) Ui.get(() -> IDE.openEditor(Ui.page(), source()));
    }

    static void moveCaret(ITextEditor editor, int line) {
        Ui.run(() -> editor.selectAndReveal(
                editor.getDocumentProvider().getDocument(editor.getEditorInput()).getLineOffset(line - 1), 0));
    }

    static int caret() {
        return Ui.get(() -> Ui.page().getActiveEditor() instanceof ITextEditor editor
                ? ((ITextSelection) editor.getSelectionProvider().getSelection()).getStartLine() + 1
                : 0);
    }

    /** One that runs the program, not yet saved. */
    static ILaunchConfigurationWorkingCopy configuration(String type, String arguments) throws CoreException {
        ILaunchManager manager = DebugPlugin.getDefault().getLaunchManager();
        ILaunchConfigurationWorkingCopy copy = manager.getLaunchConfigurationType(type).newInstance(null,
                manager.generateLaunchConfigurationName(NAME));
        Keys keys = type.equals(Keys.TYPE) ? Keys.OWN : Keys.CDT;
        copy.setAttribute(keys.project(), NAME);
        copy.setAttribute(keys.program(), NAME);
        copy.setAttribute(keys.arguments(), arguments);
        return copy;
    }

    static ILaunch profile(ILaunchConfigurationWorkingCopy configuration) throws CoreException {
        return configuration.doSave().launch(ILaunchManager.PROFILE_MODE, null);
    }

    /** The one report that is open, once its capture and its analysis are over. */
    static ReportEditor awaitReport() {
        IEditorReference reference = Ui.await(
                () -> Arrays.stream(Ui.page().getEditorReferences())
                        .filter(editor -> editor.getId().equals(ReportEditor.ID)).findFirst(),
                Optional::isPresent, "a report").orElseThrow();
        Ui.settle();
        return (ReportEditor) Ui.get(() -> reference.getEditor(true));
    }

    /** Which of the three phases a report has samples in. */
    static Set<String> sampledPhases(ReportEditor report) {
        return Programs.report(report.session().path(), "--view functions", "function").stream()
                .filter(Set.of("before", "between", "after")::contains).collect(Collectors.toSet());
    }

    static void awaitOutput(ILaunch launch, String text) {
        Ui.await(() -> Arrays.stream(launch.getProcesses()).map(DebugUITools::getConsole)
                .filter(TextConsole.class::isInstance).map(console -> ((TextConsole) console).getDocument().get())
                .collect(Collectors.joining()), output -> output.contains(text), text);
    }
}
