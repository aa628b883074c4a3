package org.pathline.ui.internal;

import java.util.ResourceBundle;

import org.eclipse.osgi.util.NLS;

/** The texts in messages.properties. */
public final class Messages {
    private static final ResourceBundle TEXTS = ResourceBundle.getBundle(Messages.class.getPackageName() + ".messages");

    private Messages() {
    }

    public static String get(String key, Object... arguments) {
        return NLS.bind(TEXTS.getString(key), arguments);
    }
}
