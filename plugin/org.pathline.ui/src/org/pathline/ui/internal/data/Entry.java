package org.pathline.ui.internal.data;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import org.eclipse.jface.viewers.StyledString;
import org.pathline.core.Catalog;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** A capture with its reports, or a report. Entries are equal when their paths are, so the list keeps its state. */
record Entry(Row row, List<Entry> reports) {
    /** The captures, and the reports of recordings that are elsewhere. */
    static List<Entry> of(List<Row> catalog) {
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

    Stream<Entry> withReports() {
        return Stream.concat(Stream.of(this), reports.stream());
    }

    private boolean isRecording() {
        return row.text("state").equals("recording");
    }

    boolean isDamaged() {
        return row.text("state").equals("damaged");
    }

    /** The name without the numbers that tell runs and copies apart. */
    String series() {
        return Catalog.stem(path()).replaceFirst("(-\\d+)?( \\(\\d+\\))*$", "");
    }

    boolean isBusy() {
        return isRecording() || AnalysisJob.uses(path());
    }

    ZonedDateTime started() {
        return Instant.ofEpochMilli((long) (row.real("started") * 1000)).atZone(ZoneId.systemDefault());
    }

    /** Two lines: the name with a state that calls for attention, and the figures. */
    StyledString label() {
        StyledString label = new StyledString(Formats.printable(Catalog.stem(path())) + "  ", Styles.PLAIN);
        if (isBusy()) {
            label.append(isRecording() ? Messages.get("entry.recording") : Messages.get("entry.analysing"),
                    Styles.ACCENT);
        } else if (isDamaged()) {
            label.append(Messages.get("entry.damaged"), Styles.HOT);
        } else if (row.text("state").equals("incomplete")) {
            label.append(Messages.get("entry.incomplete"), Styles.HOT);
        } else if (!isReport() && reports.isEmpty()) {
            label.append(Messages.get("entry.unanalysed"), Styles.MUTED);
        }
        String size = isBusy() ? "" : Formats.size(row.integer("bytes"));
        String details = row.hasValue("capture") ? Formats.join(Messages.get("entry.report"), size)
                : Formats.join(date(), isRecording() ? "" : Formats.cell(row, "duration"), size);
        return label.append("\n" + details.replace(Formats.DOT, " \u00b7 "), Styles.MUTED);
    }

    private String date() {
        boolean isToday = started().toLocalDate().equals(LocalDate.now());
        return (isToday ? DateTimeFormatter.ofLocalizedTime(FormatStyle.SHORT)
                : DateTimeFormatter.ofLocalizedDate(FormatStyle.MEDIUM)).format(started());
    }

    String tip() {
        return path() + "\n" + DateTimeFormatter.ofLocalizedDateTime(FormatStyle.MEDIUM).format(started());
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
