package org.pathline.core;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes rows as delimited text that a spreadsheet cannot mistake for formulas. */
public final class Csv {
    private static final Pattern FORMULA = Pattern.compile("^\\s*[=+\\-@]|^[\\t\\r]");
    private static final Pattern NUMBER = Pattern.compile("-\\d+(\\.\\d+)?(E-?\\d+)?");
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\t\\n]]");

    private Csv() {
    }

    /** Writes a header of the columns' names, and then the rows. */
    public static void write(List<Row> rows, List<String> columns, Appendable out) throws IOException {
        out.append(line(columns, ',')).append('\n');
        for (Row row : rows) {
            out.append(line(columns.stream().map(row::plain).toList(), ',')).append('\n');
        }
    }

    public static String line(List<String> cells, char separator) {
        String between = String.valueOf(separator);
        return cells.stream().map(cell -> quote(cell, between)).collect(Collectors.joining(between));
    }

    private static String quote(String text, String separator) {
        String plain =
                CONTROL.matcher(text).replaceAll(found -> String.format("\\\\x%02x", (int) found.group().charAt(0)));
        String safe = FORMULA.matcher(plain).find() && !NUMBER.matcher(plain).matches() ? "'" + plain : plain;
        // Spreadsheets in some locales split at semicolons and tabs too.
        boolean isPlain = Stream.of(separator, "\"", "\n", ";", "\t").noneMatch(safe::contains);
        return isPlain ? safe : '"' + safe.replace("\"", "\"\"") + '"';
    }
}
