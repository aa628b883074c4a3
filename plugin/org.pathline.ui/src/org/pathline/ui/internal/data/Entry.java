package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import org.eclipse.jface.viewers.StyledString;
import org.pathline.core.Catalog;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** A capture with its reports, or a report. Entries are equal when their paths are, so the list keeps its state. */
record Entry(Row row, List<Entry> reports) {
    /** The captures, and the reports of recordings that are elsewhere. */
    static List<Entry> of(Table catalog) {
        Map<String, Entry> top = new LinkedHashMap<>();
        for (Row row : catalog) {
            Entry entry = new Entry(row, new ArrayList<>());
            Entry capture = entry.isReport() ? top.get(row.text("capture")) : null;
            if (capture == null) {
                top.put(row.text("path"), entry);
            } else {
                capture.reports().add(entry);
            }
        }
        return List.copyOf(top.values());
    }

    Path path() {
        return Path.of(row.text("path"));
    }

    boolean isReport() {
        return row.text("kind").equals("report");
    }

    boolean isRecording() {
        return row.text("state").equals("recording");
    }

    StyledString label() {
        String state = switch (row.text("state")) {
            case "recording" -> Messages.get("entry.recording");
            case "incomplete" -> Messages.get("entry.incomplete");
            case "damaged" -> Messages.get("entry.damaged");
            default -> "";
        };
        String details = isRecording() ? state
                : Formats.join(state, isReport() ? "" : Formats.cell(row, "duration"),
                        Formats.size(row.integer("bytes")));
        return new StyledString(Formats.printable(Catalog.stem(path()))).append("  " + details,
                StyledString.QUALIFIER_STYLER);
    }

    String tip() {
        Instant started = Instant.ofEpochSecond((long) row.real("started"));
        return path() + (started.getEpochSecond() <= 0 ? ""
                : "\n" + DateTimeFormatter.ofLocalizedDateTime(FormatStyle.MEDIUM)
                        .format(started.atZone(ZoneId.systemDefault())));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Entry entry && entry.path().equals(path());
    }

    @Override
    public int hashCode() {
        return path().hashCode();
    }
}
