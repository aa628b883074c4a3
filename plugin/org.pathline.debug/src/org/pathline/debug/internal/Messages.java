package org.pathline.debug.internal;

import java.util.ResourceBundle;

import org.eclipse.osgi.util.NLS;

/** The texts in messages.properties. */
public final class Messages {
    private Messages() {
    }

    public static String get(String key, Object... arguments) {
        return NLS.bind(ResourceBundle.getBundle(Messages.class.getPackageName() + ".messages").getString(key),
                arguments);
    }
}
