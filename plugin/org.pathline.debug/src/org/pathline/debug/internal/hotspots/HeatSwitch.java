package org.pathline.debug.internal.hotspots;

import java.util.Map;

import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.jface.util.IPropertyChangeListener;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.commands.ICommandService;
import org.eclipse.ui.commands.IElementUpdater;
import org.eclipse.ui.menus.UIElement;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.source.HeatPreferences;

/** Switches the heat in all editors on or off. */
public final class HeatSwitch extends AbstractHandler implements IElementUpdater {
    private static final String COMMAND = DebugBundle.ID + ".showHeat";

    private final IPropertyChangeListener listener = event -> Activator
            .later(() -> PlatformUI.getWorkbench().getService(ICommandService.class).refreshElements(COMMAND, null));

    public HeatSwitch() {
        HeatPreferences.STORE.addPropertyChangeListener(listener);
    }

    @Override
    public Object execute(ExecutionEvent event) {
        HeatPreferences.STORE.setValue(HeatPreferences.IS_SHOWN, !HeatPreferences.isShown());
        return null;
    }

    @Override
    public void updateElement(UIElement element, @SuppressWarnings("rawtypes") Map parameters) {
        element.setChecked(HeatPreferences.isShown());
    }

    @Override
    public void dispose() {
        HeatPreferences.STORE.removePropertyChangeListener(listener);
    }
}
