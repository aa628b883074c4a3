package org.pathline.ui.internal.timeline;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

import org.pathline.core.Row;

/** The bins of one series, as rows of the view "timeline". An amount is drawn per second. */
record Curve(Axis.Bins bins, List<Row> rows, double[] means, double[] peaks, double[] totals) {
    static Curve of(Axis.Bins bins, List<Row> rows) {
        return new Curve(bins, rows, column(rows, "mean"), column(rows, "maximum"), column(rows, "total_mean"));
    }

    private static double[] column(List<Row> rows, String name) {
        return rows.stream().mapToDouble(row -> row.real(name)).toArray();
    }

    Optional<Row> at(long timeNs) {
        int bin = bins.at(timeNs);
        return bin < 0 ? Optional.empty() : Optional.of(rows.get(bin));
    }

    /** Whether the selected threads have only a part of it. */
    boolean isShare() {
        return !Arrays.equals(means, totals);
    }
}
