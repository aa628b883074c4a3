package org.pathline.tests;

import java.io.IOException;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.ui.PlatformUI;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.rules.TestName;
import org.pathline.debug.internal.ProfilingPerspective;
import org.pathline.ui.internal.data.TaskJob;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.panes.PaneKind;

/** What the tests that launch {@link Phases} share. */
public abstract class ProjectTest extends WorkbenchTest {
    @Rule
    public final TestName name = new TestName();

    @Before
    public final void createProject() throws CoreException, IOException {
        DialogTest.assumeSampling();
        stayInPerspective();
        Phases.create();
    }

    /** Or else a debugger's first stop asks about it. */
    static void stayInPerspective() {
        InstanceScope.INSTANCE.getNode("org.eclipse.debug.ui").put("org.eclipse.debug.ui.switch_perspective_on_suspend",
                "never");
    }

    @After
    public final void deleteProject() throws CoreException {
        picture("last-" + name.getMethodName());
        TaskJob.stopAll();
        Phases.delete();
        stopServers();
        Ui.run(() -> {
            showPerspective(ProfilingPerspective.ID);
            Ui.page().resetPerspective();
        });
    }

    /** Called once the launches have ended. */
    protected void stopServers() {
        // Most tests have none.
    }

    static void showPerspective(String id) {
        Ui.run(() -> PlatformUI.getWorkbench().showPerspective(id, Ui.page().getWorkbenchWindow()));
    }

    static void show(String view) {
        Ui.run(() -> Ui.page().showView(view));
    }

    static void showPane(ReportEditor report, PaneKind kind) {
        // Again, if a debugger brings its source to the front meanwhile.
        Ui.awaitTrue("the report to be in front", () -> {
            boolean isShown = Ui.page().getActivePart() == report && report.kind() == kind;
            if (!isShown) {
                Ui.page().activate(report);
                report.navigate(kind, null);
            }
            return isShown;
        });
        awaitPane(kind);
    }
}
