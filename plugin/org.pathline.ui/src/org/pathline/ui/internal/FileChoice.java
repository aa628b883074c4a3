package org.pathline.ui.internal;

import java.nio.file.Path;
import java.util.Optional;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.FileNames;

/** Has the user choose a file. A name that this Java cannot use is explained, and counts as no choice. */
public final class FileChoice {
    private FileChoice() {
    }

    public static Optional<Path> of(String name) {
        if (name != null && !FileNames.isUsable(name)) {
            Errors.show(Messages.get("files.unusable"), FileNames.refusal(name));
            return Optional.empty();
        }
        return Optional.ofNullable(name).map(Path::of);
    }

    /** The patterns are the kinds of file to offer, if not all. */
    public static Optional<Path> toOpen(Shell shell, String title, String... patterns) {
        return ask(new FileDialog(shell, SWT.OPEN), title, patterns);
    }

    /** It asks before a file is replaced. */
    public static Optional<Path> toSave(Shell shell, String title, String name, String... patterns) {
        FileDialog dialog = new FileDialog(shell, SWT.SAVE);
        dialog.setOverwrite(true);
        dialog.setFileName(name);
        return ask(dialog, title, patterns);
    }

    private static Optional<Path> ask(FileDialog dialog, String title, String... patterns) {
        dialog.setText(title);
        if (patterns.length > 0) {
            dialog.setFilterExtensions(patterns);
        }
        return of(dialog.open());
    }
}
