package org.pathline.ui.internal.annotations;

import java.util.StringJoiner;

import org.eclipse.swt.graphics.RGB;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.timeline.Span;

/** A row of the views "log" and "track-items". */
public record Annotation(Row row) {
    private static final double MICROSECOND = 1e-6;
    private static final double MILLISECOND = 1e-3;
    private static final int HUES = 12;

    /** With three or four digits, whatever its size. */
    public static String duration(double seconds) {
        if (seconds < MILLISECOND) {
            return Messages.get("log.microseconds", digits(seconds / MICROSECOND));
        }
        return seconds < 1 ? Messages.get("format.milliseconds", digits(seconds / MILLISECOND))
                : Messages.get("format.seconds", digits(seconds));
    }

    private static String digits(double value) {
        return String.format(value < 10 ? "%.2f" : "%,.1f", value);
    }

    static String time(double seconds) {
        return Messages.get("format.seconds", String.format("%,.6f", seconds));
    }

    boolean is(String kind) {
        return row.text("kind").equals(kind);
    }

    Span span() {
        return Span.ofSeconds(row.real("time"), row.hasValue("duration") ? row.real("duration") : 0);
    }

    boolean isSelectable() {
        return span().lengthNs() > 0;
    }

    /** The selection with just this span's time. */
    Selection selectAlone(Selection selection) {
        return selection.withSpans(null).withRange(span().fromNs(), span().toNs());
    }

    /** The selection with all spans whose names differ from this one's at most in numbers. */
    Selection selectAlike(Selection selection, long minNs) {
        String pattern = row.text("text").replaceAll("[*#\\\\]", "\\\\$0")
                .replaceAll("(?<![A-Za-z0-9])[0-9]++(?![A-Za-z])", "#");
        return selection.withRange(0, 0).withSpans(new Selection.Spans(pattern.isEmpty() ? "*" : pattern, minNs, 0));
    }

    /** The program's choice, or else one that follows from the name, so that like spans look alike. */
    RGB color() {
        if (row.hasValue("color")) {
            int rgb = Integer.decode(row.text("color"));
            return new RGB(rgb >> 16, rgb >> 8 & 0xff, rgb & 0xff);
        }
        int hue = Math.floorMod(row.text("text").replaceAll("[0-9]", "").hashCode(), HUES + 1) % HUES;
        return new RGB((hue * 150f + 210) % 360, 0.45f, 0.88f);
    }

    String durationText() {
        if (!row.hasValue("duration")) {
            return "";
        }
        String text = duration(row.real("duration"));
        return row.flag("is_unfinished") ? Messages.get("format.atLeast", text) : text;
    }

    String thread() {
        return Formats.cell(row, "thread") + " " + Formats.cell(row, "tid");
    }

    String timing() {
        return Formats.join(time(row.real("time")), durationText());
    }

    /** All but its text and its timing, in a few lines. */
    String details() {
        StringJoiner lines = new StringJoiner("\n");
        lines.add(Formats.join(Formats.cell(row, "group"), Formats.cell(row, "channel"), thread()));
        if (is("job")) {
            String number = Formats.cell(row, "number");
            lines.add(row.hasValue("after") ? Messages.get("log.job.after", number, Formats.cell(row, "after"))
                    : Messages.get("log.job", number));
        }
        if (row.flag("is_unfinished")) {
            lines.add(Messages.get("log.unfinished"));
        }
        return lines.toString();
    }
}
