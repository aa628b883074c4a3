package org.pathline.debug.internal.launch;

import org.eclipse.debug.ui.AbstractLaunchConfigurationTabGroup;
import org.eclipse.debug.ui.CommonTab;
import org.eclipse.debug.ui.EnvironmentTab;
import org.eclipse.debug.ui.ILaunchConfigurationDialog;
import org.eclipse.debug.ui.sourcelookup.SourceLookupTab;

/** The tabs of a configuration in the dialog Profile Configurations. */
public final class ProfileTabs extends AbstractLaunchConfigurationTabGroup {
    @Override
    public void createTabs(ILaunchConfigurationDialog dialog, String mode) {
        setTabs(new ProgramTab(), new SettingsTab.Capture(), new SettingsTab.Counters(), new EnvironmentTab(),
                new SourceLookupTab(), new CommonTab());
    }
}
