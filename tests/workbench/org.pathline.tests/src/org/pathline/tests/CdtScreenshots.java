package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.jface.text.IDocument;
import org.eclipse.ui.IEditorReference;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.navigator.CommonNavigator;
import org.eclipse.ui.texteditor.ITextEditor;
import org.junit.Test;
import org.pathline.debug.internal.debugger.Frame;
import org.pathline.debug.internal.hotspots.HotspotsView;
import org.pathline.debug.internal.launch.Keys;

/** Walks through the case of docs/debugging.md with real CDT, and takes its pictures; screenshots.sh runs it. */
public class CdtScreenshots extends WorkbenchTest {
    private static final String FASTER_MEDIAN = """
            /* Selects the middle value without sorting, and so without branches. */
            __attribute__((noinline)) static uint8_t median(uint8_t *window)
            {
                int floor = 0, ceiling = 255, middles[3];
                for (int row = 0; row < 3; row++) {
                    int a = window[3 * row], b = window[3 * row + 1], c = window[3 * row + 2];
                    floor = MAX(floor, MIN(MIN(a, b), c));
                    ceiling = MIN(ceiling, MAX(MAX(a, b), c));
                    middles[row] = MIDDLE(a, b, c);
                }
                return MIDDLE(floor, MIDDLE(middles[0], middles[1], middles[2]), ceiling);
            }
            """;
    private static final String HELPERS = """
            #include <sys/param.h>

            #define MIDDLE(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))
            """;

    private final IProject project = ResourcesPlugin.getWorkspace().getRoot().getProject("camera");

    /** Returns the checksum of what the program computes. */
    private String build() throws CoreException {
        Path folder = project.getLocation().toFile().toPath();
        Programs.runIn(folder, "sh", "-c", "gcc -O2 -g -pthread -fno-optimize-sibling-calls -o camera *.c");
        project.refreshLocal(IResource.DEPTH_INFINITE, null);
        return Programs.runIn(folder, "./camera", 3).replaceFirst("(?s).*checksum", "");
    }

    private ILaunchConfiguration createProject() throws CoreException {
        project.create(null);
        project.open(null);
        Programs.runIn(Programs.ROOT, "sh", "-c", "cp demo/*.[ch] \"$0\"", project.getLocation());
        CdtTest.makeACProject(project);
        ILaunchConfigurationWorkingCopy copy = DebugPlugin.getDefault().getLaunchManager()
                .getLaunchConfigurationType(Keys.CDT_TYPE).newInstance(null, "camera");
        copy.setAttribute(Keys.CDT.project(), "camera");
        copy.setAttribute(Keys.CDT.program(), "camera");
        copy.setAttribute(Keys.CDT_START_MODE, "run");
        copy.setAttribute(Keys.SETTINGS, List.of("no-kernel=yes"));
        return copy.doSave();
    }

    /** Without the consoles, which show paths. */
    private static void take(String name) {
        Phases.settle();
        Ui.run(() -> Arrays.stream(Ui.page().getViewReferences())
                .filter(view -> view.getId().matches("(?i).*(console|problem|task|propert|regist|memory|execut).*"))
                .forEach(Ui.page()::hideView));
        // CDT may first show another thread, which has no source.
        Ui.run(() -> Ui.page()
                .closeEditors(Arrays.stream(Ui.page().getEditorReferences())
                        .filter(editor -> editor.getId().contains("SourceNotFound")).toArray(IEditorReference[]::new),
                        false));
        Screenshots.take(name);
    }

    private static void profile(ILaunchConfiguration configuration) throws CoreException {
        ILaunch launch = configuration.launch(ILaunchManager.PROFILE_MODE, null);
        Ui.awaitTrue("the launch to end", launch::isTerminated);
        Phases.settle();
        DebugPlugin.getDefault().getLaunchManager().removeLaunch(launch);
    }

    @Test
    public void walkThrough() throws CoreException {
        ProjectTest.stayInPerspective();
        ILaunchConfiguration configuration = createProject();
        String checksum = build();
        ProjectTest.showPerspective("org.eclipse.cdt.ui.CPerspective");
        Ui.run(() -> ((CommonNavigator) Ui.page().showView(IPageLayout.ID_PROJECT_EXPLORER)).getCommonViewer()
                .expandToLevel(project, 1));
        profile(configuration);
        ProjectTest.show(HotspotsView.ID);
        select(grid("hotspots.functions"), "median");
        int hot = awaitSource("denoise.c");
        take("debug-hotspot");

        DebuggerFlows.showDebugPerspective();
        ProjectTest.show(HotspotsView.ID);
        select(grid("hotspots.functions"), "median");
        Ui.press("ctrl+shift+d");
        Ui.awaitTrue("a stop", () -> Frame.isFrame(DebugUITools.getDebugContext()));
        Phases.settle();
        ProjectTest.show(IDebugUIConstants.ID_VARIABLE_VIEW);
        take("debug-stop");
        assertEquals(hot, Phases.caret());
        ILaunch debugger = DebugPlugin.getDefault().getLaunchManager().getLaunches()[0];
        debugger.terminate();
        Ui.awaitTrue("the debugger to end", debugger::isTerminated);

        ProjectTest.showPerspective("org.eclipse.cdt.ui.CPerspective");
        ITextEditor editor = (ITextEditor) Ui.get(() -> Ui.page().getActiveEditor());
        Ui.run(() -> {
            IDocument text = editor.getDocumentProvider().getDocument(editor.getEditorInput());
            int start = text.get().indexOf("/* Sorts");
            text.replace(start, text.get().indexOf("\nvoid denoise") - start, FASTER_MEDIAN);
            text.replace(text.get().indexOf("\nenum"), 0, HELPERS);
            editor.selectAndReveal(text.get().indexOf("    return MIDDLE"), 0);
        });
        take("debug-edit");
        Ui.run(() -> editor.doSave(null));
        assertEquals(checksum, build());
        profile(configuration);
        Ui.run(() -> Ui.page().activate(editor));
        take("debug-fixed");
    }
}
