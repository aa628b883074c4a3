package org.pathline.core;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

import org.pathline.core.internal.Native;

/** The captures and reports in a folder. */
public final class Catalog {
    public static final String CAPTURE_SUFFIX = ".plc";
    public static final String REPORT_SUFFIX = ".plr";
    private static final List<String> SUFFIXES = List.of(CAPTURE_SUFFIX, REPORT_SUFFIX, ".apc", ".apc.zip");

    private Catalog() {
    }

    /** The columns are those of pl_catalog_list. */
    public static Table list(Path folder) throws PathlineException {
        return Table.take(Native.get().listCatalog(FileNames.check(folder.toString())), null);
    }

    /** The capture beside a report that it was made from, whatever that is called now. */
    public static Optional<Path> captureOf(Path report) throws PathlineException {
        return list(report.getParent())
                .find(row -> row.text("path").equals(report.toString()) && row.hasValue("capture"))
                .map(row -> row.text("capture")).filter(FileNames::isUsable).map(Path::of);
    }

    /** A file's name without the suffix of a capture or report. */
    public static String stem(Path path) {
        String name = String.valueOf(path.getFileName());
        return SUFFIXES.stream().filter(name::endsWith).findFirst()
                .map(suffix -> name.substring(0, name.length() - suffix.length())).orElse(name);
    }

    public static boolean hasSuffix(Path path) {
        return SUFFIXES.stream().anyMatch(path.toString()::endsWith);
    }

    public static boolean isReport(Path path) {
        return path.toString().endsWith(REPORT_SUFFIX);
    }

    /** In the same folder, and with the same suffix. */
    public static Path renamed(Path path, String stem) {
        return path.resolveSibling(stem + path.getFileName().toString().substring(stem(path).length()));
    }

    /** Whether no capture or report in the folder has the name. */
    public static boolean isFree(Path folder, String stem) {
        return SUFFIXES.stream().noneMatch(suffix -> Files.exists(folder.resolve(stem + suffix)));
    }

    /** The first of STEM-1, STEM-2, ... that is free. */
    public static Path freeCapture(Path folder, String stem) {
        int number = 1;
        while (!isFree(folder, stem + "-" + number)) {
            number++;
        }
        return folder.resolve(stem + "-" + number + CAPTURE_SUFFIX);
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
