package org.pathline.product;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.Platform;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.eclipse.jface.util.Geometry;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.ui.IStartup;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PlatformUI;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Stored;
import org.pathline.ui.internal.data.Captures;
import org.pathline.ui.internal.data.DataView;

/** Acts on the workbench's own arguments: -sources FOLDER, -offer COMMAND and -open FILE. */
public final class Startup implements IStartup {
    private static final Point FIRST_SIZE = new Point(1500, 950);

    @Override
    public void earlyStartup() {
        argument("-sources").ifPresent(folder -> linkProject(Path.of(folder).toAbsolutePath().normalize()));
        Activator.later(() -> {
            IWorkbenchPage page = PlatformUI.getWorkbench().getWorkbenchWindows()[0].getActivePage();
            enlarge(page.getWorkbenchWindow().getShell());
            if (page.findView(DataView.ID) instanceof DataView view) {
                argument("-offer").ifPresent(view::offer);
            }
            argument("-open").ifPresent(file -> Captures.open(Path.of(file).toAbsolutePath()));
        });
    }

    /** Eclipse's first window is too small for a report. Later ones keep the size that the user left. */
    private static void enlarge(Shell window) {
        IDialogSettings settings = Stored.settings("workbench");
        if (!settings.getBoolean("isSized")) {
            settings.put("isSized", true);
            Rectangle screen = window.getMonitor().getClientArea();
            Point size = Geometry.min(FIRST_SIZE, Geometry.getSize(screen));
            window.setBounds(screen.x + (screen.width - size.x) / 2, screen.y + (screen.height - size.y) / 2, size.x,
                    size.y);
        }
    }

    private static Optional<String> argument(String name) {
        List<String> words = List.of(Platform.getApplicationArgs());
        int index = words.indexOf(name);
        return index >= 0 && index + 1 < words.size() ? Optional.of(words.get(index + 1)) : Optional.empty();
    }

    /** The project lives in the workspace and only links to the folder, so that nothing is written there. */
    private static void linkProject(Path folder) {
        IProject project = ResourcesPlugin.getWorkspace().getRoot().getProject(String.valueOf(folder.getFileName()));
        try {
            if (!project.exists()) {
                project.create(null);
            }
            project.open(null);
            project.getFolder("src").createLink(folder.toUri(), IResource.REPLACE, null);
        } catch (CoreException e) {
            Platform.getLog(Startup.class).log(e.getStatus());
        }
    }
}
