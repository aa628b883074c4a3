package org.pathline.ui.internal.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PlatformUI;
import org.pathline.core.Catalog;
import org.pathline.core.FileNames;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.editor.ReportEditor;

/** The workspace's folder of captures and reports. */
public final class Captures {
    private static final int LONGEST_NAME = 200;

    private Captures() {
    }

    public static Path folder() {
        return ResourcesPlugin.getWorkspace().getRoot().getLocation().toFile().toPath().resolve("captures");
    }

    /** Shows a report. Anything else is taken for a recording, and analysed first. */
    public static void open(Path file) {
        if (!Catalog.isReport(file)) {
            AnalysisJob.analyze(file);
            return;
        }
        IWorkbench workbench = PlatformUI.getWorkbench();
        IWorkbenchWindow window = workbench.getActiveWorkbenchWindow();
        ReportEditor.open((window == null ? workbench.getWorkbenchWindows()[0] : window).getActivePage(), file);
    }

    /** Whether a capture or a configuration can be called so. There is room for a number and a suffix. */
    static boolean isGoodName(String name) {
        return FileNames.isUsable(name) && name.matches("[^./\\p{Cntrl}][^/\\p{Cntrl}]*")
                && name.getBytes(StandardCharsets.UTF_8).length <= LONGEST_NAME;
    }

    static void closeEditors(Path report) {
        ReportEditor.showing(report).forEach(editor -> editor.getSite().getPage().closeEditor(editor, false));
    }

    /** Closes the reports among them at once, and deletes the files in the background. */
    static void delete(List<Path> paths) {
        paths.forEach(Captures::closeEditors);
        Jobs.start(Messages.get("delete.title"), () -> {
            paths.stream().flatMap(path -> Stream.of(path, layoutOf(path)))
                    .filter(path -> Files.exists(path, LinkOption.NOFOLLOW_LINKS)).forEach(Captures::deleteTree);
            TaskJob.filesChanged();
        });
    }

    /** Where a report's bookmarks and charts are kept, if it has any. */
    static Path layoutOf(Path report) {
        return report.resolveSibling(report.getFileName() + ".layout");
    }

    /** Links are removed, never followed. */
    static void deleteTree(Path path) {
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
