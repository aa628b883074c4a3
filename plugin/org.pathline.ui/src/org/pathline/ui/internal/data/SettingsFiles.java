package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.FileDialog;
import org.pathline.core.CaptureSettings;
import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.PathlineException;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;

/** Reads and writes settings in the background, for a dialog. */
final class SettingsFiles {
    /** Which of the settings the dialog is about. */
    enum Part {
        OPTIONS, COUNTERS
    }

    /** Work on a file, which gives what to do next on the user interface's thread. */
    private interface Work {
        Runnable run() throws PathlineException;
    }

    private final Control owner;
    private final Part part;

    SettingsFiles(Control owner, Part part) {
        this.owner = owner;
        this.part = part;
    }

    void chooseAndImport(CaptureSettings present, Consumer<CaptureSettings> onRead) {
        FileDialog dialog = new FileDialog(owner.getShell(), SWT.OPEN);
        dialog.setText(Messages.get("configuration.import.title"));
        Optional.ofNullable(dialog.open()).ifPresent(file -> read(Path.of(file), present, onRead));
    }

    void chooseAndExport(CaptureSettings settings, String name) {
        FileDialog dialog = new FileDialog(owner.getShell(), SWT.SAVE);
        dialog.setText(Messages.get("configuration.export.title"));
        dialog.setOverwrite(true);
        dialog.setFileName(
                (name.isEmpty() ? part.name().toLowerCase(Locale.ROOT) : name) + CaptureSettings.FILE_SUFFIX);
        Optional.ofNullable(dialog.open()).ifPresent(file -> write(settings, Path.of(file), () -> {}));
    }

    void read(Path file, CaptureSettings present, Consumer<CaptureSettings> onRead) {
        start(Messages.get("configuration.unread"), () -> {
            CaptureSettings loaded = CaptureSettings.load(file);
            return () -> onRead.accept(part == Part.OPTIONS ? loaded : present.with(Key.EVENT, loaded.all(Key.EVENT)));
        });
    }

    void write(CaptureSettings settings, Path file, Runnable onWritten) {
        start(Messages.get("configuration.unwritten"), () -> {
            (part == Part.OPTIONS ? settings : CaptureSettings.DEFAULT.with(Key.EVENT, settings.all(Key.EVENT)))
                    .save(file);
            return onWritten;
        });
    }

    private void start(String failureTitle, Work work) {
        Jobs.start(Messages.get("configuration.job"), () -> {
            try {
                Runnable next = work.run();
                Activator.later(() -> {
                    if (!owner.isDisposed()) {
                        next.run();
                    }
                });
            } catch (PathlineException e) {
                Errors.show(failureTitle, e);
            }
        });
    }
}
