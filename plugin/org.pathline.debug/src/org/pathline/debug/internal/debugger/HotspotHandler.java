package org.pathline.debug.internal.debugger;

import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.ui.ISources;
import org.eclipse.ui.IWorkbenchPart;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.handlers.HandlerUtil;
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.source.Hotspot;
import org.pathline.ui.internal.source.SourceOpener;
import org.pathline.ui.internal.source.SourceRules;

/** Toggle Breakpoint and Debug to Here, on the function, line or instruction that a report or Hotspots has selected. */
public final class HotspotHandler extends AbstractHandler {
    @Override
    public Object execute(ExecutionEvent event) {
        IWorkbenchPart part = HandlerUtil.getActivePart(event);
        Hotspot spot = Adapters.adapt(part, Hotspot.class);
        if (spot == null) {
            return null;
        }
        boolean isToggle = event.getCommand().getId().endsWith(".toggleBreakpoint");
        String title = isToggle ? Messages.get("breakpoint.title") : Messages.get("debugToHere.title");
        new SourceOpener(part.getSite().getPage(), spot.session()).open(spot, true, place -> {
            try {
                if (isToggle) {
                    Breakpoints.toggle(place);
                } else {
                    DebugToHere.start(spot.session(), place);
                }
            } catch (Problem problem) {
                problem.show(title);
            }
        }, file -> explainMissing(title, file));
        return null;
    }

    /** The file is empty if the report knows of none. */
    public static void explainMissing(String title, String file) {
        if (file.isEmpty()) {
            Errors.show(title, Messages.get("source.none"), Messages.get("source.none.remedy"));
        } else {
            SourceRules.locate(PlatformUI.getWorkbench().getModalDialogShellProvider().getShell(), file);
        }
    }

    @Override
    public void setEnabled(Object context) {
        setBaseEnabled(
                Adapters.adapt(HandlerUtil.getVariable(context, ISources.ACTIVE_PART_NAME), Hotspot.class) != null);
    }
}
