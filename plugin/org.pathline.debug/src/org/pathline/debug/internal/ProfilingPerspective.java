package org.pathline.debug.internal;

import java.util.List;

import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.ui.IFolderLayout;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.IPerspectiveFactory;
import org.eclipse.ui.IPlaceholderFolderLayout;
import org.pathline.debug.internal.hotspots.HotspotsView;
import org.pathline.ui.internal.data.DataView;

/** Captures above the projects, hotspots and launches, beside the editors. */
public final class ProfilingPerspective implements IPerspectiveFactory {
    public static final String ID = DebugBundle.ID + ".perspective";

    @Override
    public void createInitialLayout(IPageLayout layout) {
        layout.createFolder("captures", IPageLayout.LEFT, 0.21f, layout.getEditorArea()).addView(DataView.ID);
        IFolderLayout projects = layout.createFolder("projects", IPageLayout.BOTTOM, 0.5f, "captures");
        for (String view : List.of(IPageLayout.ID_PROJECT_EXPLORER, HotspotsView.ID, IDebugUIConstants.ID_DEBUG_VIEW)) {
            projects.addView(view);
            layout.addShowViewShortcut(view);
        }
        IPlaceholderFolderLayout below =
                layout.createPlaceholderFolder("output", IPageLayout.BOTTOM, 0.78f, layout.getEditorArea());
        for (String view : List.of("org.eclipse.ui.console.ConsoleView", IPageLayout.ID_PROGRESS_VIEW,
                IDebugUIConstants.ID_BREAKPOINT_VIEW)) {
            below.addPlaceholder(view);
            layout.addShowViewShortcut(view);
        }
        layout.addActionSet(IDebugUIConstants.LAUNCH_ACTION_SET);
        layout.addActionSet("org.eclipse.debug.ui.profileActionSet");
        layout.addPerspectiveShortcut(IDebugUIConstants.ID_DEBUG_PERSPECTIVE);
    }
}
