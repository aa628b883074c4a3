package org.pathline.core;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

import org.pathline.core.CaptureSettings.Key;
import org.pathline.core.internal.Native;

/** Reads and writes Streamline's session.xml and configuration.xml. */
public final class StreamlineFiles {
    /** In the order of enum pl_streamline_file. */
    public enum Kind {
        SESSION, CONFIGURATION
    }

    /** Settings after an import, and what the file had that they cannot hold. */
    public record Imported(Kind kind, CaptureSettings settings, List<String> notes) {
    }

    /** What a session.xml sets to the default by not naming it. The command and the images stay instead. */
    private static final List<Key> SESSION_KEYS =
            List.of(Key.RATE, Key.CALL_GRAPH, Key.BUFFER, Key.DURATION, Key.OFF_CPU, Key.NO_KERNEL);

    private StreamlineFiles() {
    }

    /** Replaces the part of the present settings that the file is about. The daemons name counters differently. */
    public static Imported read(Path file, CaptureSettings present, boolean isForGatord) throws PathlineException {
        Table rows = Table.take(Native.get().importSettings(file.toString(), isForGatord), null);
        Kind kind = Kind.valueOf(values(rows, "file").get(0).toUpperCase(Locale.ROOT));
        CaptureSettings settings =
                present.with(CaptureSettings.DEFAULT, kind == Kind.SESSION ? SESSION_KEYS : List.of(Key.EVENT));
        for (Key key : Key.values()) {
            List<String> values = values(rows, key.text());
            if (!values.isEmpty()) {
                settings = key == Key.COMMAND ? settings.withCommand(values)
                        : values.equals(List.of("")) ? settings.with(key, true) : settings.with(key, values);
            }
        }
        return new Imported(kind, settings, values(rows, "note"));
    }

    private static List<String> values(Table rows, String option) {
        return rows.stream().filter(row -> row.text("option").equals(option)).map(row -> row.text("value")).toList();
    }

    /** Tells of the options that the file cannot hold. */
    public static List<String> write(CaptureSettings settings, Kind kind, Path file) throws PathlineException {
        return Table
                .take(Native.get().exportSettings(new CaptureRequest(settings), kind.ordinal(), file.toString()), null)
                .stream().map(row -> row.text("note")).toList();
    }
}
