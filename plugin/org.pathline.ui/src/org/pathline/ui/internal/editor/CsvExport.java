package org.pathline.ui.internal.editor;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.Csv;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Jobs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.panes.Pane;

/** Saves a pane's rows. */
public final class CsvExport {
    private CsvExport() {
    }

    static void ask(Shell shell, String name, Pane.Export export) {
        FileDialog dialog = new FileDialog(shell, SWT.SAVE);
        dialog.setText(Messages.get("export.title"));
        dialog.setFileName(name + ".csv");
        dialog.setOverwrite(true);
        String path = dialog.open();
        if (path != null) {
            write(export, Path.of(path));
        }
    }

    public static Job write(Pane.Export export, Path file) {
        return Jobs.start(Messages.get("export.title"), () -> {
            try (Writer out = Files.newBufferedWriter(file)) {
                Csv.write(export.rows(), export.columns(), out);
            } catch (IOException e) {
                Errors.show(Messages.get("export.title"), Messages.get("export.failed", file, e),
                        Messages.get("export.remedy"));
            }
        });
    }
}
