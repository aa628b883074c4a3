package org.pathline.ui.internal.data;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import org.eclipse.core.runtime.ListenerList;
import org.eclipse.jface.dialogs.IDialogSettings;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.ui.internal.Stored;

/** What the start button records, and what was typed for it before. The workspace remembers both. */
public final class NextCapture {
    private static final int REMEMBERED = 12;
    private static final ListenerList<Runnable> LISTENERS = new ListenerList<>();

    private NextCapture() {
    }

    private static IDialogSettings saved() {
        return Stored.settings("capture");
    }

    private static List<String> array(String name) {
        return List.of(Objects.requireNonNullElse(saved().getArray(name), new String[0]));
    }

    public static CaptureSettings settings() {
        return CaptureSettings.ofLines(array("settings"));
    }

    /** On the user interface's thread. */
    public static void set(CaptureSettings settings) {
        if (!settings.equals(settings())) {
            saved().put("settings", settings.toLines().toArray(String[]::new));
            LISTENERS.forEach(Runnable::run);
        }
    }

    static ListenerList<Runnable> listeners() {
        return LISTENERS;
    }

    /** The named configuration that the settings came from, or "". */
    static String configuration() {
        return Objects.requireNonNullElse(saved().get("configuration"), "");
    }

    static void setConfiguration(String name) {
        saved().put("configuration", name);
    }

    /** The values that a key has had, newest first. */
    static List<String> history(Key key) {
        return array("history." + key.text());
    }

    static void remember(Key key, String value) {
        saved().put("history." + key.text(), Stream.concat(Stream.of(value), history(key).stream())
                .filter(each -> !each.isEmpty()).distinct().limit(REMEMBERED).toArray(String[]::new));
    }
}
