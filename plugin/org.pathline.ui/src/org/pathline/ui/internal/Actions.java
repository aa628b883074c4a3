package org.pathline.ui.internal;

import java.util.function.Consumer;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IMenuListener;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Control;

/** Makes actions from lambdas. */
public final class Actions {
    private Actions() {
    }

    /** The icon may be null. */
    public static Action push(String text, Icon icon, Runnable work) {
        return make(text, IAction.AS_PUSH_BUTTON, icon, checked -> work.run());
    }

    public static Action toggle(String text, Icon icon, Consumer<Boolean> work) {
        return make(text, IAction.AS_CHECK_BOX, icon, work);
    }

    private static Action make(String text, int style, Icon icon, Consumer<Boolean> work) {
        Action action = new Action(text, style) {
            @Override
            public void run() {
                work.accept(isChecked());
            }
        };
        action.setToolTipText(Action.removeMnemonics(text));
        action.setImageDescriptor(icon == null ? null : icon.descriptor());
        return action;
    }

    /** Gives the control a context menu that is filled each time it opens. */
    public static void addMenu(Control control, IMenuListener filler) {
        control.setMenu(menu(control, filler).getMenu());
    }

    /** A pop-up menu that lasts as long as the control, and is filled each time it opens. */
    public static MenuManager menu(Control control, IMenuListener filler) {
        MenuManager menu = new MenuManager();
        menu.setRemoveAllWhenShown(true);
        menu.addMenuListener(filler);
        menu.createContextMenu(control);
        control.addListener(SWT.Dispose, event -> menu.dispose());
        return menu;
    }
}
