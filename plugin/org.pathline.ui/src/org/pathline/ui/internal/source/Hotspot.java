package org.pathline.ui.internal.source;

import java.util.Arrays;

import org.eclipse.core.commands.Command;
import org.eclipse.core.commands.common.NotDefinedException;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.ui.commands.ICommandService;
import org.eclipse.ui.menus.CommandContributionItem;
import org.eclipse.ui.menus.CommandContributionItemParameter;
import org.eclipse.ui.services.IServiceLocator;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Session;

/**
 * What the user points at in a report: a line of a source file or, with an empty {@code file}, the hottest line of a
 * function. A part of the workbench that has one adapts to this class.
 */
public record Hotspot(Session session, FunctionRef function, String file, int line) {
    /** Other bundles declare their commands for a hotspot in this category. */
    private static final String CATEGORY = Activator.ID + ".hotspotCommands";

    public static Hotspot of(Session session, FunctionRef function) {
        return new Hotspot(session, function, "", 0);
    }

    /** Adds what else can be done with one, such as setting a breakpoint. */
    public static void addCommands(IMenuManager menu, IServiceLocator site) {
        Arrays.stream(site.getService(ICommandService.class).getDefinedCommands()).filter(Hotspot::isForHotspots)
                .sorted()
                .forEach(command -> menu.add(new CommandContributionItem(new CommandContributionItemParameter(site,
                        null, command.getId(), CommandContributionItem.STYLE_PUSH))));
    }

    private static boolean isForHotspots(Command command) {
        try {
            return command.getCategory().getId().equals(CATEGORY);
        } catch (NotDefinedException removed) {
            return false;
        }
    }
}
