package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import org.pathline.core.Row;
import org.pathline.core.Table;

/** What the user has made of a report's Timeline: its charts, its bookmarks and the kind of map. */
final class Layout {
    /** A few charts start taller than many. */
    private static final int ROOM_AT_FIRST = 400;
    private static final int TALLEST_AT_FIRST = 110;
    private static final int ROOM_FOR_A_LEGEND = 40;

    /** How the threads are coloured. */
    enum Mode {
        HEAT, CORES, CLUSTERS
    }

    /** The hue is a number that Easel knows. */
    record Bookmark(long timeNs, String title, int hue) {
    }

    final List<Chart> charts = new ArrayList<>();
    final List<Bookmark> bookmarks = new ArrayList<>();
    Mode mode = Mode.HEAT;

    /** Gives each row of the view "series" a chart, unless it has had one. Samples go last, and most are hidden. */
    void cover(Table series, Table snippets) {
        Set<String> covered = charts.stream().map(chart -> chart.origin).collect(Collectors.toSet());
        coverSnippets(snippets, covered);
        long count = 1 + series.stream().filter(row -> !isSamples(row.text("series"))).count();
        int height = (int) Math.max(Chart.USUAL_HEIGHT, Math.min(TALLEST_AT_FIRST, ROOM_AT_FIRST / count));
        boolean hasSamples = covered.stream().anyMatch(Layout::isSamples);
        for (Row row : series.stream().sorted(Comparator.comparing(each -> isSamples(each.text("series")))).toList()) {
            String name = row.text("series");
            if (!covered.add(name)) {
                continue;
            }
            Chart chart = Chart.of(row.text("title").isEmpty() ? name : row.text("title"), name, "");
            chart.origin = name;
            chart.style = styleOf(row);
            chart.isHidden = isSamples(name) && hasSamples || name.startsWith("spe:");
            chart.height = name.equals("activity") ? height * 5 / 4 : height;
            hasSamples |= isSamples(name);
            add(chart, charts.size());
        }
    }

    private static boolean isSamples(String name) {
        return name.startsWith("samples:");
    }

    private static Chart.Style styleOf(Row series) {
        if (series.text("class").equals("incident")) {
            return Chart.Style.BAR;
        }
        boolean isFarFromZero = series.text("class").equals("absolute") && !series.flag("has_threads")
                && !series.flag("is_apportioned");
        return isFarFromZero ? Chart.Style.LINE : Chart.Style.FILLED;
    }

    /** The view "snippets" names the charts that a report starts with. */
    private void coverSnippets(Table snippets, Set<String> covered) {
        Map<String, List<Row>> byChart = snippets.stream().filter(row -> row.hasValue("chart"))
                .collect(Collectors.groupingBy(row -> row.text("chart"), LinkedHashMap::new, Collectors.toList()));
        byChart.forEach((title, rows) -> {
            Chart chart = Chart.of(title, "", "");
            chart.origin = "snippets:" + title;
            chart.series = rows.stream()
                    .map(row -> new Chart.Series(row.text("expression"), row.text("title"), row.text("unit"), null))
                    .toList();
            chart.height += rows.size() > 1 ? ROOM_FOR_A_LEGEND : 0;
            if (covered.add(chart.origin)) {
                add(chart, charts.size());
            }
        });
    }

    int nextHue() {
        return charts.stream().filter(chart -> !chart.isHidden).mapToInt(chart -> chart.series.size()).sum();
    }

    void add(Chart chart, int place) {
        chart.hue = chart.isHidden ? charts.size() : nextHue();
        charts.add(place, chart);
    }

    /** A series' own chart is only hidden, so that it can come back. */
    void remove(Chart chart) {
        chart.isHidden = true;
        if (chart.origin.isEmpty()) {
            charts.remove(chart);
        }
    }

    /** Takes the other's place. */
    void move(Chart chart, Chart other) {
        int place = charts.indexOf(other);
        charts.remove(chart);
        charts.add(place, chart);
    }
}
