package org.pathline.ui.internal;

import java.util.ResourceBundle;

import org.eclipse.osgi.util.NLS;

/** The texts in texts/. A key's first word names its file. */
public final class Messages {
    private static final String FOLDER = Messages.class.getPackageName() + ".texts.";

    private Messages() {
    }

    public static String get(String key, Object... arguments) {
        String file = key.substring(0, key.indexOf('.'));
        return NLS.bind(ResourceBundle.getBundle(FOLDER + file).getString(key), arguments);
    }
}
