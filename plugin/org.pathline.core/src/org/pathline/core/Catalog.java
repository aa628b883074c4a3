package org.pathline.core;

import java.nio.file.Files;
import java.nio.file.Path;

import org.pathline.core.internal.Native;

/** The captures and reports in a folder. */
public final class Catalog {
    public static final String CAPTURE_SUFFIX = ".plc";
    public static final String REPORT_SUFFIX = ".plr";

    private Catalog() {
    }

    /** The columns are those of pl_catalog_list. */
    public static Table list(Path folder) throws PathlineException {
        return Table.take(Native.get().listCatalog(folder.toString()), null);
    }

    /** A file's name without the suffix of a capture or report. */
    public static String stem(Path path) {
        return path.getFileName().toString().replaceFirst("\\.pl[cr]$", "");
    }

    /** The first of STEM-1, STEM-2, ... that no capture or report in the folder has. */
    public static Path freeCapture(Path folder, String stem) {
        for (int number = 1;; number++) {
            Path capture = folder.resolve(stem + "-" + number + CAPTURE_SUFFIX);
            if (!Files.exists(capture) && !Files.exists(folder.resolve(stem(capture) + REPORT_SUFFIX))) {
                return capture;
            }
        }
    }

    /** The first free one of NAME.plr, NAME (2).plr, ... for a recording called NAME. */
    public static Path freeReport(Path folder, Path recording) {
        Path report = folder.resolve(stem(recording) + REPORT_SUFFIX);
        for (int number = 2; Files.exists(report); number++) {
            report = folder.resolve(stem(recording) + " (" + number + ")" + REPORT_SUFFIX);
        }
        return report;
    }
}
