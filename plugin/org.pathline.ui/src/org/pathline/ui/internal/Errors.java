package org.pathline.ui.internal;

import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.ui.PlatformUI;
import org.pathline.core.PathlineException;

/** Tells the user of a failure: its cause, and the remedy. */
public final class Errors {
    private Errors() {
    }

    /** Callable from any thread. A cancellation is no failure, and shows nothing. */
    public static void show(String title, PathlineException error) {
        if (!error.isCancellation()) {
            show(title, error.getMessage(), error.remedy());
        }
    }

    public static void show(String title, String cause, String remedy) {
        String text = describe(cause, remedy, "\n\n");
        Activator
                .later(() -> MessageDialog.openError(PlatformUI.getWorkbench().getModalDialogShellProvider().getShell(),
                        title, Formats.withoutMnemonics(text)));
    }

    public static String describe(PathlineException error) {
        return describe(error.getMessage(), error.remedy(), "\n");
    }

    public static String describe(String cause, String remedy, String between) {
        return sentence(cause) + (remedy.isEmpty() ? "" : between + sentence(remedy));
    }

    /** The library leaves out the capital and the full stop. A text that starts with a path keeps its case. */
    public static String sentence(String text) {
        String start =
                text.matches("(?s)[a-z']+ .*") ? Character.toUpperCase(text.charAt(0)) + text.substring(1) : text;
        return text.isEmpty() || text.endsWith(".") ? start : start + ".";
    }
}
