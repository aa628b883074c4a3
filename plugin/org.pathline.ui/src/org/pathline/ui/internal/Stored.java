package org.pathline.ui.internal;

import org.eclipse.core.runtime.preferences.IEclipsePreferences;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jface.dialogs.DialogSettings;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.eclipse.jface.preference.IPreferenceStore;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.preferences.ScopedPreferenceStore;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/**
 * Where the workspace keeps Pathline's settings. docs/workspace.md specifies them. Those of a newer version are neither
 * read nor changed: this version then keeps its own under another name.
 */
public final class Stored {
    private static final int VERSION = 1;
    private static final String VERSION_KEY = "version";
    private static final int FOUND = InstanceScope.INSTANCE.getNode(Activator.ID).getInt(VERSION_KEY, VERSION);
    private static final String ASIDE = isNewer() ? ".version-" + VERSION : "";

    private Stored() {
    }

    public static boolean isNewer() {
        return FOUND > VERSION;
    }

    /** Marks the workspace with this version, or else tells the user why not. */
    static void claim() {
        if (isNewer()) {
            Errors.show(Messages.get("editor.newerSettings.title"),
                    Messages.get("editor.newerSettings", FOUND, VERSION),
                    Messages.get("editor.newerSettings.remedy"));
        } else {
            node(Activator.ID).putInt(VERSION_KEY, VERSION);
        }
    }

    /** What dialogs and views remember. */
    public static IDialogSettings settings(String section) {
        Bundle bundle = FrameworkUtil.getBundle(Stored.class);
        return DialogSettings.getOrCreateSection(PlatformUI.getDialogSettingsProvider(bundle).getDialogSettings(),
                section + ASIDE);
    }

    public static IEclipsePreferences node(String bundle) {
        return InstanceScope.INSTANCE.getNode(bundle + ASIDE);
    }

    /** The same node, with defaults. */
    public static IPreferenceStore preferences(String bundle) {
        return new ScopedPreferenceStore(InstanceScope.INSTANCE, bundle + ASIDE);
    }
}
