package org.pathline.ui.internal.timeline;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.eclipse.swt.graphics.RGB;
import org.pathline.ui.internal.Messages;

/** A layout as the text of a Java properties file. docs/workspace.md lists the keys. */
final class LayoutText {
    private static final int VERSION = 1;
    private static final int MOST_HUES = 10_000;

    private final Properties keys = new Properties();

    private LayoutText() {
    }

    static String write(Layout layout) {
        StringBuilder text = new StringBuilder("# Pathline charts and bookmarks\n");
        put(text, "version", VERSION);
        put(text, "map", layout.mode);
        for (int index = 0; index < layout.charts.size(); index++) {
            writeChart(text.append('\n'), "chart." + index + ".", layout.charts.get(index));
        }
        for (int index = 0; index < layout.bookmarks.size(); index++) {
            Layout.Bookmark bookmark = layout.bookmarks.get(index);
            put(text.append('\n'), "bookmark." + index + ".time_ns", bookmark.timeNs());
            put(text, "bookmark." + index + ".title", bookmark.title());
            put(text, "bookmark." + index + ".hue", bookmark.hue());
        }
        return text.toString();
    }

    private static void writeChart(StringBuilder text, String prefix, Chart chart) {
        put(text, prefix + "title", chart.title);
        put(text, prefix + "origin", chart.origin);
        put(text, prefix + "style", chart.style);
        put(text, prefix + "lanes", chart.lanes);
        put(text, prefix + "stacked", chart.isStacked);
        put(text, prefix + "logarithmic", chart.isLogarithmic);
        put(text, prefix + "hidden", chart.isHidden);
        put(text, prefix + "height", chart.height);
        put(text, prefix + "hue", chart.hue);
        for (int index = 0; index < chart.series.size(); index++) {
            Chart.Series series = chart.series.get(index);
            RGB color = series.color();
            String own = prefix + "series." + index + ".";
            put(text, own + "expression", series.expression());
            put(text, own + "title", series.title());
            put(text, own + "unit", series.unit());
            put(text, own + "color",
                    color == null ? "" : String.format("#%02x%02x%02x", color.red, color.green, color.blue));
        }
    }

    /** Properties.store would write them in no order, below the date. */
    private static void put(StringBuilder text, String key, Object value) {
        String plain = value instanceof Enum ? value.toString().toLowerCase(Locale.ROOT) : value.toString();
        if (!plain.isEmpty() && !Boolean.FALSE.equals(value)) {
            text.append(key).append(" = ")
                    .append(plain.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")).append('\n');
        }
    }

    /** The exception's message says what is wrong with the text. */
    static Layout read(String text) throws IOException {
        LayoutText reader = new LayoutText();
        try {
            reader.keys.load(new StringReader(text.replaceFirst("^\ufeff", "")));
        } catch (IllegalArgumentException e) {
            throw new IOException(Messages.get("layout.escape"), e);
        }
        long version = reader.number("version", reader.keys.isEmpty() ? VERSION : 0);
        if (version != VERSION) {
            throw new IOException(version > VERSION ? Messages.get("layout.newer", version, VERSION)
                    : Messages.get("layout.foreign"));
        }
        Layout layout = new Layout();
        layout.mode = reader.choice("map", Layout.Mode.HEAT);
        for (String prefix : reader.items("chart.")) {
            layout.charts.add(reader.chart(prefix));
        }
        for (String prefix : reader.items("bookmark.")) {
            layout.bookmarks
                    .add(new Layout.Bookmark(reader.number(prefix + "time_ns", 0), reader.text(prefix + "title"),
                            (int) (reader.number(prefix + "hue", 0) % MOST_HUES)));
        }
        return layout;
    }

    private Chart chart(String prefix) throws IOException {
        Chart chart = new Chart();
        chart.title = text(prefix + "title");
        chart.origin = text(prefix + "origin");
        chart.style = choice(prefix + "style", chart.style);
        chart.lanes = choice(prefix + "lanes", chart.lanes);
        chart.isStacked = flag(prefix + "stacked");
        chart.isLogarithmic = flag(prefix + "logarithmic");
        chart.isHidden = flag(prefix + "hidden");
        chart.resize((int) Math.min(Chart.MOST_HEIGHT, number(prefix + "height", chart.height)));
        chart.hue = (int) (number(prefix + "hue", 0) % MOST_HUES);
        List<Chart.Series> series = new ArrayList<>();
        for (String own : items(prefix + "series.")) {
            series.add(new Chart.Series(text(own + "expression"), text(own + "title"), text(own + "unit"),
                    color(own + "color")));
        }
        if (series.isEmpty()) {
            throw wrong(prefix + "series.0.expression");
        }
        chart.series = List.copyOf(series);
        return chart;
    }

    /** The prefixes of a list's items, in the order of their numbers, among which there may be holes. */
    private List<String> items(String list) {
        Pattern item = Pattern.compile(Pattern.quote(list) + "(0|[1-9]\\d{0,8})\\..*");
        return keys.stringPropertyNames().stream().filter(key -> key.startsWith(list)).map(item::matcher)
                .filter(Matcher::matches).map(match -> Integer.valueOf(match.group(1))).distinct().sorted()
                .map(number -> list + number + ".").toList();
    }

    private String text(String key) {
        return keys.getProperty(key, "").strip();
    }

    private long number(String key, long fallback) throws IOException {
        if (!text(key).matches("\\d{0,18}")) {
            throw wrong(key);
        }
        return text(key).isEmpty() ? fallback : Long.parseLong(text(key));
    }

    private RGB color(String key) throws IOException {
        if (!text(key).matches("(#\\p{XDigit}{6})?")) {
            throw wrong(key);
        }
        int code = text(key).isEmpty() ? -1 : Integer.decode(text(key));
        return code < 0 ? null : new RGB(code >> 16, code >> 8 & 0xff, code & 0xff);
    }

    private boolean flag(String key) throws IOException {
        if (!text(key).matches("(?i)true|false|")) {
            throw wrong(key);
        }
        return Boolean.parseBoolean(text(key));
    }

    private <T extends Enum<T>> T choice(String key, T fallback) throws IOException {
        return text(key).isEmpty() ? fallback
                : Arrays.stream(fallback.getDeclaringClass().getEnumConstants())
                        .filter(each -> each.name().equalsIgnoreCase(text(key))).findFirst()
                        .orElseThrow(() -> wrong(key));
    }

    private static IOException wrong(String key) {
        return new IOException(Messages.get("layout.wrong", key));
    }
}
