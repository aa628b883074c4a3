package org.pathline.ui.internal.data;

import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.part.ViewPart;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.FileChoice;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** Streamline Data: starts and stops captures, and lists them with their reports. */
public final class DataView extends ViewPart {
    public static final String ID = Activator.ID + ".data";

    private final Runnable onTasksChanged = this::showTasks;
    private Launcher launcher;
    private CaptureList list;
    private int listedChanges = -1;

    /** Puts a command above the start button. */
    public void offer(String command) {
        launcher.offer(command);
    }

    @Override
    public void createPartControl(Composite parent) {
        Composite root = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(root);
        PlatformUI.getWorkbench().getHelpSystem().setHelp(parent, ID);
        launcher = new Launcher(root);
        list = new CaptureList(root);
        IMenuManager menu = getViewSite().getActionBars().getMenuManager();
        menu.add(Actions.push(Messages.get("data.openFile"), Icon.REPORT,
                () -> Fields.choosePath(root.getShell(), false).flatMap(FileChoice::of).ifPresent(Captures::open)));
        menu.add(Actions.push(Messages.get("data.openCapture"), Icon.CAPTURE,
                () -> Fields.choosePath(root.getShell(), true).flatMap(FileChoice::of).ifPresent(Captures::open)));
        list.imports().forEach(menu::add);
        menu.add(new Separator());
        launcher.dialogs().forEach(menu::add);
        menu.add(new Separator());
        menu.add(Actions.push(Messages.get("data.refresh"), Icon.REFRESH, list::refresh));
        TaskJob.listeners().add(onTasksChanged);
        showTasks();
    }

    private void showTasks() {
        launcher.showStatus();
        if (listedChanges != TaskJob.changes()) {
            listedChanges = TaskJob.changes();
            list.refresh();
        }
    }

    @Override
    public void setFocus() {
        launcher.setFocus();
        // The command line may have added captures meanwhile.
        list.refresh();
    }

    @Override
    public void dispose() {
        TaskJob.listeners().remove(onTasksChanged);
        super.dispose();
    }
}
