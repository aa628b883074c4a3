package org.pathline.ui.internal;

import java.text.NumberFormat;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.Collectors;

import org.pathline.core.Row;

/** Turns figures into text, in the user's locale. */
public final class Formats {
    public static final String DOT = "  \u00b7  ";
    private static final int LONGEST_LABEL = 1000;
    private static final double KIB = 1024;
    private static final double SMALLEST_PERCENT = 0.05;

    private Formats() {
    }

    /** Any cell, by its column's format. Empty when it has no value. */
    public static String cell(Row row, String column) {
        if (!row.hasValue(column)) {
            return "";
        }
        return switch (row.format(column)) {
            case TEXT -> printable(row.text(column));
            case COUNT, BYTES -> count(row.integer(column));
            case NUMBER -> Long.toString(row.integer(column));
            case FLAG -> row.flag(column) ? Messages.get("format.yes") : Messages.get("format.no");
            case ADDRESS -> Long.toHexString(row.integer(column));
            case REAL -> String.format("%,.2f", row.real(column));
            case PERCENT -> percent(row.real(column));
            case SECONDS -> seconds(row.real(column));
        };
    }

    public static String count(long value) {
        return NumberFormat.getIntegerInstance().format(value);
    }

    public static String percent(double value) {
        return value > 0 && value < SMALLEST_PERCENT ? String.format("<%.1f%%", 0.1) : String.format("%.1f%%", value);
    }

    /** With a second decimal below 1%. */
    public static String finePercent(double value) {
        if (value > 0 && value < SMALLEST_PERCENT / 10) {
            return String.format("<%.2f%%", 0.01);
        }
        return value < 1 ? String.format("%.2f%%", value) : percent(value);
    }

    public static String seconds(double value) {
        return value < 1 ? Messages.get("format.milliseconds", String.format("%.0f", value * 1000))
                : Messages.get("format.seconds", String.format("%,.1f", value));
    }

    public static String size(long bytes) {
        return bytes < KIB * KIB ? Messages.get("format.kib", count((long) Math.ceil(bytes / KIB)))
                : Messages.get("format.mib", String.format("%,.1f", bytes / KIB / KIB));
    }

    /** A cost with its sampling error, from the columns NAME, NAME_percent and NAME_error. */
    public static String cost(Row row, String name) {
        String share = String.format("%.2f%%", row.real(name + "_percent"));
        String error = String.format("%.2f", row.real(name + "_error"));
        return Messages.get("format.cost", share, error, count(row.integer(name)));
    }

    /** A function's name, place and costs, for a tooltip. */
    public static String describe(Row row) {
        StringJoiner text = new StringJoiner("\n").add(cell(row, "function"));
        String place = join(cell(row, "image"), location(row, "file", "line"),
                row.has("is_inlined") && row.flag("is_inlined") ? Messages.get("function.inlined") : "");
        if (!place.isEmpty()) {
            text.add(place);
        }
        return text.add(Messages.get("cost.self", cost(row, "self")))
                .add(Messages.get("cost.total", cost(row, "total"))).toString();
    }

    /** The file's name without its folders, and the line. */
    public static String location(Row row, String file, String line) {
        String name = fileName(cell(row, file));
        return name.isEmpty() || row.integer(line) <= 0 ? name : name + ":" + row.integer(line);
    }

    public static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The parts that are not empty, with dots between them. */
    public static String join(String... parts) {
        return Arrays.stream(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(DOT));
    }

    /** One line of bounded length, whatever the profiled program called things. */
    public static String printable(String text) {
        char[] characters = text.substring(0, Math.min(text.length(), LONGEST_LABEL)).toCharArray();
        for (int index = 0; index < characters.length; index++) {
            if (Character.isISOControl(characters[index])) {
                characters[index] = ' ';
            }
        }
        return new String(characters);
    }

    /** For the widgets that take an ampersand as a mnemonic. */
    public static String withoutMnemonics(String text) {
        return text.replace("&", "&&");
    }
}
