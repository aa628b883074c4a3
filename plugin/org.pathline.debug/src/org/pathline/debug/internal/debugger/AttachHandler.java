package org.pathline.debug.internal.debugger;

import java.util.Map;

import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.commands.ICommandService;
import org.eclipse.ui.commands.IElementUpdater;
import org.eclipse.ui.menus.UIElement;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Messages;
import org.pathline.ui.internal.Errors;

/** Profile Debugged Program, which also ends that capture again, and Profile to Next Stop. */
public final class AttachHandler extends AbstractHandler implements IElementUpdater {
    private static final String TOGGLE = DebugBundle.ID + ".profileDebugged";

    @Override
    public Object execute(ExecutionEvent event) {
        boolean isToggle = event.getCommand().getId().equals(TOGGLE);
        Debuggee.selected().ifPresent(debuggee -> {
            if (!Attachment.exists(debuggee)) {
                Attachment.start(debuggee, !isToggle, AttachHandler::refresh);
            } else if (isToggle) {
                Attachment.stop(debuggee);
            } else {
                Errors.show(Messages.get("attach.toNextStop"), Messages.get("attach.busy"),
                        Messages.get("attach.busy.remedy"));
            }
        });
        refresh();
        return null;
    }

    private static void refresh() {
        PlatformUI.getWorkbench().getService(ICommandService.class).refreshElements(TOGGLE, null);
    }

    @Override
    public void setEnabled(Object context) {
        setBaseEnabled(Debuggee.selected().isPresent());
    }

    @Override
    public void updateElement(UIElement element, @SuppressWarnings("rawtypes") Map parameters) {
        element.setChecked(Debuggee.selected().filter(Attachment::exists).isPresent());
    }
}
