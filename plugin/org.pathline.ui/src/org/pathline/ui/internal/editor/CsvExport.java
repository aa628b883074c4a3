package org.pathline.ui.internal.editor;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

import org.pathline.core.Csv;
import org.pathline.ui.internal.panes.Pane;

/** Saves a pane's rows. */
public final class CsvExport {
    private CsvExport() {
    }

    public static void write(Pane.Export export, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            Csv.write(export.rows(), export.columns(), out);
        }
    }
}
