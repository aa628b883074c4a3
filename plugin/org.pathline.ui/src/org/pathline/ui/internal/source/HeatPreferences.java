package org.pathline.ui.internal.source;

import org.eclipse.jface.preference.IPreferenceStore;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Stored;

/** What the user has chosen about heat in the editors. */
public final class HeatPreferences {
    public static final String IS_SHOWN = "heat.isShown";
    /** The least share, in percent, that gets a mark in the overview ruler. */
    public static final String MARK_PERCENT = "heat.markPercent";
    public static final IPreferenceStore STORE = Stored.preferences(Activator.ID);

    static {
        STORE.setDefault(IS_SHOWN, true);
        STORE.setDefault(MARK_PERCENT, 1);
    }

    private HeatPreferences() {
    }

    public static boolean isShown() {
        return STORE.getBoolean(IS_SHOWN);
    }

    static int markPercent() {
        return STORE.getInt(MARK_PERCENT);
    }
}
