package org.pathline.debug.internal.launch;

import java.util.List;
import java.util.function.BiFunction;

import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.ui.AbstractLaunchConfigurationTab;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.debug.internal.DebugBundle;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.data.SettingsEditor;

/** Holds one of the editors of capture settings. The target that it shows is the debugger's, until that is changed. */
final class SettingsTab extends AbstractLaunchConfigurationTab {
    private static final String THIS_MACHINE = "local";

    private final String title;
    private final Icon icon;
    private final BiFunction<Composite, Runnable, SettingsEditor> factory;
    private SettingsEditor editor;
    /** What the editor made of the configuration, before the user changed anything. */
    private CaptureSettings untouched;

    /** The factory takes the parent, and who hears of changes. */
    SettingsTab(String title, Icon icon, BiFunction<Composite, Runnable, SettingsEditor> factory) {
        this.title = title;
        this.icon = icon;
        this.factory = factory;
    }

    @Override
    public String getName() {
        return title;
    }

    @Override
    public Image getImage() {
        return icon.image();
    }

    @Override
    public void createControl(Composite parent) {
        Composite page = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().margins(10, 10).applyTo(page);
        editor = factory.apply(page, this::updateLaunchConfigurationDialog);
        GridDataFactory.fillDefaults().grab(true, true).hint(480, 280).applyTo(editor);
        setControl(page);
        DebugBundle.setHelp(page, "launch");
    }

    @Override
    public void setDefaults(ILaunchConfigurationWorkingCopy copy) {
        // A configuration without settings has the default ones.
    }

    private static String debuggersTarget(Configuration configuration) {
        try {
            return DebuggerTarget.of(configuration);
        } catch (Problem toldAtLaunch) {
            return "";
        }
    }

    private static CaptureSettings effective(Configuration configuration) {
        CaptureSettings chosen = configuration.chosenSettings();
        return chosen.isOn(Key.TARGET) ? chosen : chosen.with(Key.TARGET, debuggersTarget(configuration));
    }

    @Override
    public void initializeFrom(ILaunchConfiguration saved) {
        try {
            editor.show(effective(new Configuration(saved)));
            untouched = editor.applyTo(CaptureSettings.DEFAULT);
        } catch (Problem problem) {
            setErrorMessage(problem.getMessage());
        }
    }

    @Override
    public void performApply(ILaunchConfigurationWorkingCopy copy) {
        if (editor.applyTo(CaptureSettings.DEFAULT).equals(untouched)) {
            return;
        }
        untouched = null;
        try {
            Configuration configuration = new Configuration(copy);
            CaptureSettings edited = editor.applyTo(effective(configuration));
            String target = Configuration.isRemote(edited) ? edited.get(Key.TARGET) : "";
            String stored = target.isEmpty() ? THIS_MACHINE : target;
            List<String> lines =
                    edited.with(Key.TARGET, target.equals(debuggersTarget(configuration)) ? "" : stored).toLines();
            Configuration.set(copy, Keys.SETTINGS, lines.isEmpty() ? null : lines);
        } catch (Problem problem) {
            setErrorMessage(problem.getMessage());
        }
    }

    @Override
    public boolean isValid(ILaunchConfiguration saved) {
        setErrorMessage(editor.problem());
        return getErrorMessage() == null;
    }
}
