package org.pathline.ui.internal.source;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.report.Queries;

/**
 * A source file of a report: its name there, where it is now (empty if nowhere), and the text that was profiled.
 * {@code isNewer} says that even this text is newer than the binary.
 */
record ProfiledFile(String name, String found, List<String> text, boolean isNewer) {
    /** The path is one of the report's, or one on this machine. */
    static Optional<ProfiledFile> read(Queries queries, String path) throws PathlineException {
        Optional<Row> known = queries.run(queries.of(View.FILES).file(path)).stream().findFirst();
        if (known.isEmpty()) {
            return Optional.empty();
        }
        Row row = known.get();
        Table lines = row.flag("is_kept") || row.hasValue("found")
                ? queries.run(queries.of(View.SOURCE).file(row.text("file")))
                : Table.EMPTY;
        return Optional.of(new ProfiledFile(row.text("file"), row.text("found"),
                lines.stream().map(line -> line.text("text")).toList(), row.flag("is_newer")));
    }

    /** Java has no way to name a file whose name is not UTF-8. Other trouble with a name is explained on opening. */
    boolean canBeOpened() {
        return !found.isEmpty() && (!found.contains("\\x") || new File(found).exists());
    }

    /** Whether a file merely has the same name, as another project's main.c does. */
    boolean hasNamesake(Path file) {
        try {
            return !found.isEmpty() && Files.mismatch(file, Path.of(found)) >= 0;
        } catch (IOException | InvalidPathException unreadable) {
            return true;
        }
    }

    LineMap mapTo(String current) {
        return text.isEmpty() ? LineMap.SAME : LineMap.between(text, current.lines().toList());
    }
}
