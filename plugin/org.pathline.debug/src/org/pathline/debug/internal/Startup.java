package org.pathline.debug.internal;

import java.util.Arrays;
import java.util.List;

import org.eclipse.ui.IEditorReference;
import org.eclipse.ui.IStartup;
import org.eclipse.ui.PlatformUI;
import org.pathline.debug.internal.launch.LaunchSources;
import org.pathline.debug.internal.launch.Origins;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.editor.ReportEditor;
import org.pathline.ui.internal.source.ActiveReport;

/** Ties reports to their launches, and brings back the heat of a report that was open before a restart. */
public final class Startup implements IStartup {
    @Override
    public void earlyStartup() {
        Origins.forgetDeleted();
        Activator.later(() -> {
            ActiveReport.listeners().add(LaunchSources::follow);
            LaunchSources.follow();
            restoreReport();
        });
    }

    /** The workbench restores an editor only when it is shown. Its list has the last used first. */
    private static void restoreReport() {
        List<IEditorReference> reports = Arrays.stream(PlatformUI.getWorkbench().getWorkbenchWindows())
                .flatMap(window -> Arrays.stream(window.getPages()))
                .flatMap(page -> Arrays.stream(page.getEditorReferences()))
                .filter(editor -> ReportEditor.ID.equals(editor.getId())).toList();
        if (reports.stream().allMatch(editor -> editor.getEditor(false) == null)) {
            reports.stream().findFirst().ifPresent(editor -> editor.getEditor(true));
        }
    }
}
