package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.report.Queries;

/**
 * What was loaded for a chart: for each of its lanes a curve of each series, in the view and over the focus.
 *
 * @param mistake what keeps it from being drawn, or empty
 */
record ChartData(List<Chart.Series> series, List<Unit> units, String mistake, boolean hasCores,
        Map<Lane, List<Curve>> curves, Map<Lane, List<Curve>> summaries) {
    /** All the selected cores, a cluster, or one core. */
    record Lane(Chart.Lanes kind, int number) {
        static final Lane WHOLE = new Lane(Chart.Lanes.NONE, 0);
    }

    /** That of a series' curve, and that of its sum, which is null unless it has one. */
    record Unit(String ofMean, String ofSum) {
    }

    /** A chart as it was when it was asked for, since a job must not read one that the user may change. */
    record Order(Chart chart, List<Chart.Series> series, Chart.Lanes lanes, Axis.Bins bins, Span focus,
            Timeline.Facts facts, List<Timeline.Cluster> clusters) {
        ChartData load(Queries queries) throws PathlineException {
            Table checks = queries.run(queries.of(View.EXPRESSION).series(expressions()));
            List<Unit> units = checks.stream().map(check -> unitOf(series.get(check.index()), check)).toList();
            Optional<Row> wrong = checks.find(check -> !check.flag("is_valid"));
            if (wrong.isPresent()) {
                return new ChartData(series, units, wrong.get().text("series") + ": " + wrong.get().text("mistake"),
                        false, Map.of(), Map.of());
            }
            boolean hasCores = facts.cores().size() > 1 && checks.stream().allMatch(check -> check.flag("has_cores"));
            return new ChartData(series, units, "", hasCores, read(queries, bins, hasCores),
                    read(queries, Axis.Bins.whole(focus), hasCores));
        }

        List<String> expressions() {
            return series.stream().map(Chart.Series::expression).toList();
        }

        private Unit unitOf(Chart.Series one, Row check) {
            Optional<Row> plain = facts.seriesCalled(one.expression().strip());
            String unit = Formats.printable(
                    one.unit().isEmpty() ? plain.map(row -> row.text("unit")).orElse("") : one.unit());
            if (check.flag("is_steady")) {
                return new Unit(unit, null);
            }
            String counted = unit.equals("events") || unit.equals("samples") ? "" : unit;
            return plain.isPresent() ? new Unit(counted + "/s", counted)
                    : new Unit((unit + " " + Messages.get("chart.perBin")).strip(), unit);
        }

        private Map<Lane, List<Curve>> read(Queries queries, Axis.Bins cut, boolean hasCores) throws PathlineException {
            Selection selection = queries.selection();
            Map<Lane, List<Curve>> lanes = new HashMap<>();
            lanes.put(Lane.WHOLE, run(queries, cut, selection, false));
            if (hasCores && this.lanes == Chart.Lanes.CORES) {
                for (Curve curve : run(queries, cut, selection, true)) {
                    lanes.computeIfAbsent(new Lane(this.lanes, (int) curve.rows().get(0).integer("cpu")),
                            lane -> new ArrayList<>()).add(curve);
                }
            } else if (hasCores && this.lanes == Chart.Lanes.CLUSTERS) {
                for (Timeline.Cluster cluster : clusters) {
                    lanes.put(new Lane(this.lanes, cluster.number()),
                            run(queries, cut, selection.withCores(cluster.cores()), false));
                }
            }
            return lanes;
        }

        private List<Curve> run(Queries queries, Axis.Bins cut, Selection selection, boolean isByCore)
                throws PathlineException {
            Table table = queries
                    .run(cut.query(queries, View.TIMELINE, selection).series(expressions()).flag(Query.Flag.BY_CORE,
                            isByCore));
            return IntStream.range(0, table.size() / cut.count())
                    .mapToObj(run -> Curve.of(cut, table.subList(run * cut.count(), (run + 1) * cut.count()))).toList();
        }
    }

    List<Curve> curvesOf(Lane lane) {
        return curves.getOrDefault(lane, List.of());
    }

    /** A series' one bin over the focus. */
    Optional<Row> summaryOf(Lane lane, int index) {
        return Optional.ofNullable(summaries.get(lane)).map(found -> found.get(index).rows().get(0));
    }
}
