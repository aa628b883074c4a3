package org.pathline.debug.internal.launch;

import org.eclipse.debug.ui.AbstractLaunchConfigurationTabGroup;
import org.eclipse.debug.ui.CommonTab;
import org.eclipse.debug.ui.EnvironmentTab;
import org.eclipse.debug.ui.ILaunchConfigurationDialog;
import org.eclipse.debug.ui.sourcelookup.SourceLookupTab;
import org.pathline.debug.internal.Messages;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.data.CountersEditor;
import org.pathline.ui.internal.data.OptionsEditor;

/** The tabs of a configuration in the dialog Profile Configurations. */
public final class ProfileTabs extends AbstractLaunchConfigurationTabGroup {
    @Override
    public void createTabs(ILaunchConfigurationDialog dialog, String mode) {
        setTabs(new ProgramTab(),
                new SettingsTab(Messages.get("tab.capture"), Icon.OPTIONS,
                        (parent, onChange) -> new OptionsEditor(parent, false, onChange)),
                new SettingsTab(Messages.get("tab.counters"), Icon.COUNTERS, CountersEditor::new), new EnvironmentTab(),
                new SourceLookupTab(), new CommonTab());
    }
}
