package org.pathline.ui.internal.data;

import java.util.Arrays;
import java.util.Objects;

import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.ui.IActionBars;
import org.eclipse.ui.navigator.CommonActionProvider;
import org.eclipse.ui.navigator.ICommonActionConstants;
import org.eclipse.ui.navigator.ICommonMenuConstants;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** Opens captures and other recordings from the Project Explorer, by a double click or its menu. */
public final class OpenCaptureProvider extends CommonActionProvider {
    private final Action open = Actions.push(Messages.get("data.openInPathline"), Icon.CAPTURE, this::open);

    private void open() {
        if (getActionSite().getStructuredViewer().getSelection() instanceof IStructuredSelection selection) {
            Arrays.stream(selection.toArray()).map(item -> Adapters.adapt(item, IResource.class))
                    .filter(Objects::nonNull)
                    .map(IResource::getLocation).filter(Objects::nonNull)
                    .forEach(location -> Captures.open(location.toFile().toPath()));
        }
    }

    @Override
    public void fillContextMenu(IMenuManager menu) {
        menu.appendToGroup(ICommonMenuConstants.GROUP_OPEN, open);
    }

    @Override
    public void fillActionBars(IActionBars bars) {
        bars.setGlobalActionHandler(ICommonActionConstants.OPEN, open);
    }
}
