package org.pathline.ui.internal.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PlatformUI;
import org.pathline.core.Catalog;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.editor.ReportEditor;

/** The workspace's folder of captures and reports. */
public final class Captures {
    private Captures() {
    }

    public static Path folder() {
        return ResourcesPlugin.getWorkspace().getRoot().getLocation().toFile().toPath().resolve("captures");
    }

    /** Shows a report. Anything else is taken for a recording, and analysed first. */
    public static void open(Path file) {
        if (!file.toString().endsWith(Catalog.REPORT_SUFFIX)) {
            AnalysisJob.analyze(file);
            return;
        }
        IWorkbench workbench = PlatformUI.getWorkbench();
        IWorkbenchWindow window = workbench.getActiveWorkbenchWindow();
        ReportEditor.open((window == null ? workbench.getWorkbenchWindows()[0] : window).getActivePage(), file);
    }

    static void closeEditors(Path report) {
        ReportEditor.showing(report).forEach(editor -> editor.getSite().getPage().closeEditor(editor, false));
    }

    /** Links are removed, never followed. */
    static void delete(Path path) {
        try (Stream<Path> tree = Files.walk(path)) {
            for (Path each : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(each);
            }
        } catch (IOException | UncheckedIOException e) {
            Errors.show(Messages.get("delete.title"), Messages.get("delete.failed", path, e),
                    Messages.get("job.noFolder.remedy"));
        }
    }
}
