package org.pathline.product;

import java.util.List;

import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.IPerspectiveFactory;
import org.eclipse.ui.IPlaceholderFolderLayout;
import org.pathline.ui.internal.data.DataView;

/** The stand-alone workbench's layout: captures above the projects, beside the editors. */
public final class Perspective implements IPerspectiveFactory {
    @Override
    public void createInitialLayout(IPageLayout layout) {
        layout.createFolder("captures", IPageLayout.LEFT, 0.21f, layout.getEditorArea()).addView(DataView.ID);
        layout.createFolder("projects", IPageLayout.BOTTOM, 0.5f, "captures").addView(IPageLayout.ID_PROJECT_EXPLORER);
        IPlaceholderFolderLayout below =
                layout.createPlaceholderFolder("output", IPageLayout.BOTTOM, 0.78f, layout.getEditorArea());
        for (String view : List.of("org.eclipse.ui.console.ConsoleView", IPageLayout.ID_PROGRESS_VIEW)) {
            below.addPlaceholder(view);
            layout.addShowViewShortcut(view);
        }
        layout.addShowViewShortcut(IPageLayout.ID_PROJECT_EXPLORER);
    }
}
