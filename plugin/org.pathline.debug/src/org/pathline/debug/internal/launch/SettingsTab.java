package org.pathline.debug.internal.launch;

import java.util.List;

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
import org.pathline.debug.internal.Messages;
import org.pathline.debug.internal.Problem;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.data.CountersEditor;
import org.pathline.ui.internal.data.OptionsEditor;

/** Holds one of the editors of capture settings. The target that it shows is the debugger's, until that is changed. */
abstract class SettingsTab extends AbstractLaunchConfigurationTab {
    private static final String THIS_MACHINE = "local";

    /** What the editor made of the configuration, before the user changed anything. */
    private CaptureSettings untouched;

    protected abstract Composite createEditor(Composite parent);

    protected abstract void show(CaptureSettings settings);

    protected abstract CaptureSettings applyTo(CaptureSettings settings);

    protected abstract String problem();

    @Override
    public final void createControl(Composite parent) {
        Composite page = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().margins(10, 10).applyTo(page);
        GridDataFactory.fillDefaults().grab(true, true).hint(480, 280).applyTo(createEditor(page));
        setControl(page);
        DebugBundle.setHelp(page, "launch");
    }

    @Override
    public final void setDefaults(ILaunchConfigurationWorkingCopy copy) {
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
    public final void initializeFrom(ILaunchConfiguration saved) {
        try {
            show(effective(new Configuration(saved)));
            untouched = applyTo(CaptureSettings.DEFAULT);
        } catch (Problem problem) {
            setErrorMessage(problem.getMessage());
        }
    }

    @Override
    public final void performApply(ILaunchConfigurationWorkingCopy copy) {
        if (applyTo(CaptureSettings.DEFAULT).equals(untouched)) {
            return;
        }
        untouched = null;
        try {
            Configuration configuration = new Configuration(copy);
            CaptureSettings edited = applyTo(effective(configuration));
            String target = Configuration.isRemote(edited) ? edited.get(Key.TARGET) : "";
            String stored = target.isEmpty() ? THIS_MACHINE : target;
            List<String> lines =
                    edited.with(Key.TARGET, target.equals(debuggersTarget(configuration)) ? "" : stored).toLines();
            copy.setAttribute(Keys.SETTINGS, lines.isEmpty() ? null : lines);
        } catch (Problem problem) {
            setErrorMessage(problem.getMessage());
        }
    }

    @Override
    public final boolean isValid(ILaunchConfiguration saved) {
        setErrorMessage(problem());
        return getErrorMessage() == null;
    }

    /** The target, and how to sample. */
    static final class Capture extends SettingsTab {
        private OptionsEditor editor;

        @Override
        public String getName() {
            return Messages.get("tab.capture");
        }

        @Override
        public Image getImage() {
            return Icon.OPTIONS.image();
        }

        @Override
        protected Composite createEditor(Composite parent) {
            editor = new OptionsEditor(parent, false, this::updateLaunchConfigurationDialog);
            return editor;
        }

        @Override
        protected void show(CaptureSettings settings) {
            editor.show(settings);
        }

        @Override
        protected CaptureSettings applyTo(CaptureSettings settings) {
            return editor.applyTo(settings);
        }

        @Override
        protected String problem() {
            return editor.problem();
        }
    }

    /** The events to count and to sample on. */
    static final class Counters extends SettingsTab {
        private CountersEditor editor;

        @Override
        public String getName() {
            return Messages.get("tab.counters");
        }

        @Override
        public Image getImage() {
            return Icon.COUNTERS.image();
        }

        @Override
        protected Composite createEditor(Composite parent) {
            editor = new CountersEditor(parent, this::updateLaunchConfigurationDialog);
            return editor;
        }

        @Override
        protected void show(CaptureSettings settings) {
            editor.show(settings);
        }

        @Override
        protected CaptureSettings applyTo(CaptureSettings settings) {
            return editor.applyTo(settings);
        }

        @Override
        protected String problem() {
            return editor.problem();
        }
    }
}
