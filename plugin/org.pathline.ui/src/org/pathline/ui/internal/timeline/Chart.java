package org.pathline.ui.internal.timeline;

import java.util.List;

import org.eclipse.swt.graphics.RGB;
import org.pathline.ui.internal.Formats;

/** The settings of one chart. */
public final class Chart {
    static final int USUAL_HEIGHT = 68;
    static final int LEAST_HEIGHT = 26;
    static final int MOST_HEIGHT = 600;

    /** How a series is drawn. */
    enum Style {
        FILLED, LINE, BAR
    }

    /** What stands below the chart. */
    enum Lanes {
        NONE, CLUSTERS, CORES
    }

    /** A series' name, or an expression. An empty unit is the series' own, and a null colour the chart's. */
    record Series(String expression, String title, String unit, RGB color) {
        String label() {
            return Formats.printable(title.isEmpty() ? expression : title);
        }
    }

    /** The name of the series that it was made for; empty if the user added it. */
    String origin = "";
    String title = "";
    List<Series> series = List.of();
    Style style = Style.FILLED;
    Lanes lanes = Lanes.NONE;
    boolean isStacked;
    boolean isLogarithmic;
    boolean isHidden;
    int height = USUAL_HEIGHT;
    int hue;

    static Chart of(String title, String expression, String unit) {
        Chart chart = new Chart();
        chart.title = title;
        chart.series = List.of(new Series(expression, "", unit, null));
        chart.style = Style.LINE;
        return chart;
    }

    /** Takes over what the other shows, and how, but keeps its own place and size. */
    Chart resemble(Chart other) {
        title = other.title;
        series = other.series;
        style = other.style;
        isStacked = other.isStacked;
        isLogarithmic = other.isLogarithmic;
        return this;
    }

    void resize(int wanted) {
        height = Math.max(LEAST_HEIGHT, Math.min(MOST_HEIGHT, wanted));
    }

    List<String> expressions() {
        return series.stream().map(Series::expression).toList();
    }

    public String label() {
        return Formats.printable(title.isEmpty() ? series.get(0).label() : title);
    }
}
