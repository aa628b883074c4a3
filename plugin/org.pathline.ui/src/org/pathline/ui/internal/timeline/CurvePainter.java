package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;

import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Rectangle;

/** Draws the curves of one lane. They are placed by their times, so the last ones serve until the next have loaded. */
record CurvePainter(Easel easel, Axis axis, Scale scale, Rectangle plot) {
    private static final int HEAT_STEPS = 24;

    /** Bins from the first up to the end. */
    private record Run(int first, int end) {
    }

    void paint(Chart chart, List<Curve> curves, IntFunction<Color> colors) {
        List<double[]> tops = Scale.tops(chart, curves, Curve::means);
        List<double[]> totals = Scale.tops(chart, curves, Curve::totals);
        // Only the fullest series is hatched, or one without any value would cover the others.
        curves.stream()
                .max(Comparator.comparingLong(curve -> Arrays.stream(curve.means()).filter(Double::isFinite).count()))
                .ifPresent(this::paintGaps);
        for (int index = 0; index < curves.size(); index++) {
            Curve curve = curves.get(index);
            if (curve.isShare() && (!chart.isStacked || index == curves.size() - 1)) {
                paintSeries(chart.style, curve.bins(), totals.get(index), null, easel.muted, 0.4);
            }
            if (curves.size() == 1 && !curve.isShare()) {
                easel.pen.ink(colors.apply(index), 0.13);
                paintPeaks(curve);
            }
        }
        for (int index = 0; index < curves.size(); index++) {
            paintSeries(chart.style, curves.get(index).bins(), tops.get(index),
                    chart.isStacked && index > 0 ? tops.get(index - 1) : null, colors.apply(index),
                    curves.size() > 1 && !chart.isStacked ? 0.75 : 1);
        }
    }

    /** For a lane that is too low for a curve: the stronger the colour, the higher the value. */
    void paintAsStrip(Curve curve, Color color) {
        paintGaps(curve);
        double[] means = curve.means();
        IntUnaryOperator level = bin -> (int) Math.ceil(scale.share(means[bin]) * HEAT_STEPS);
        for (int first = 0, end = 0; first < means.length; first = end) {
            while (end < means.length && level.applyAsInt(end) == level.applyAsInt(first)) {
                end++;
            }
            if (level.applyAsInt(first) > 0) {
                easel.pen.ink(color, 0.06 + 0.94 * level.applyAsInt(first) / HEAT_STEPS)
                        .box(boxOf(curve.bins(), new Run(first, end), plot.y, plot.height));
            }
        }
    }

    private Rectangle boxOf(Axis.Bins bins, Run run, int top, int height) {
        return axis.box(new Span(bins.start(run.first()), Math.min(axis.durationNs(), bins.start(run.end()))), top,
                height);
    }

    private static List<Run> runs(int count, java.util.function.IntPredicate test) {
        List<Run> runs = new ArrayList<>();
        for (int first = 0, end = 0; first < count; first = end + 1) {
            end = first;
            while (end < count && test.test(end)) {
                end++;
            }
            if (end > first) {
                runs.add(new Run(first, end));
            }
        }
        return runs;
    }

    /** A gap that is narrower than a bin leaves a mark at the foot. */
    private void paintGaps(Curve curve) {
        Axis.Bins bins = curve.bins();
        double[] means = curve.means();
        for (Run run : runs(means.length, bin -> Double.isNaN(means[bin]) && bins.start(bin) < axis.durationNs())) {
            easel.hatch(boxOf(bins, run, plot.y, plot.height), easel.muted, 0.3);
        }
        easel.pen.ink(easel.muted);
        for (Run run : runs(means.length, bin -> bin > 0 && bins.start(bin + 2) < axis.durationNs()
                && !Double.isNaN(means[bin]) && curve.rows().get(bin).real("known_percent") < 100)) {
            easel.pen.box(boxOf(bins, run, plot.y + plot.height - 2, 2));
        }
    }

    /** What happened within the bins, so that a spike survives zooming out. */
    private void paintPeaks(Curve curve) {
        double[] peaks = curve.peaks();
        for (int bin = 0; bin < peaks.length; bin++) {
            if (peaks[bin] > curve.means()[bin]) {
                int top = (int) Math.round(scale.y(peaks[bin], plot));
                easel.pen.box(boxOf(curve.bins(), new Run(bin, bin + 1), top,
                        (int) Math.round(scale.y(curve.means()[bin], plot)) - top));
            }
        }
    }

    private void paintSeries(Chart.Style style, Axis.Bins bins, double[] tops, double[] bottoms, Color color,
            double strength) {
        for (Run run : runs(tops.length, bin -> !Double.isNaN(tops[bin]))) {
            if (style == Chart.Style.BAR) {
                easel.pen.ink(color, 0.8 * strength);
                paintBars(bins, run, tops, bottoms);
                continue;
            }
            double[] edge = edge(bins, run, tops);
            if (style == Chart.Style.FILLED) {
                double[] foot = edge(bins, run, bottoms != null ? bottoms : new double[tops.length]);
                double[] outline = Arrays.copyOf(edge, edge.length + foot.length);
                for (int point = 0; point < foot.length; point += 2) {
                    System.arraycopy(foot, point, outline, outline.length - 2 - point, 2);
                }
                easel.pen.ink(color, 0.42 * strength).polygon(outline);
            }
            easel.pen.ink(color, strength).line(style == Chart.Style.LINE ? 1.5 : 1, edge);
        }
    }

    private void paintBars(Axis.Bins bins, Run run, double[] tops, double[] bottoms) {
        for (int bin = run.first(); bin < run.end(); bin++) {
            double bottom = bottoms == null ? 0 : bottoms[bin];
            int from = (int) Math.floor(scale.y(Math.max(tops[bin], bottom), plot));
            int to = (int) Math.ceil(scale.y(Math.min(tops[bin], bottom), plot));
            Rectangle bar = boxOf(bins, new Run(bin, bin + 1), from, tops[bin] == bottom ? 0 : to - from);
            bar.width -= bar.width > 2 ? 1 : 0;
            easel.pen.box(bar);
        }
    }

    /** Through the middles of the bins, from edge to edge of the run, without the points of a level stretch. */
    private double[] edge(Axis.Bins bins, Run run, double[] values) {
        DoubleStream.Builder points = DoubleStream.builder();
        double endNs = Math.min(axis.durationNs(), bins.start(run.end()));
        points.add(axis.x(bins.start(run.first()))).add(scale.y(values[run.first()], plot));
        for (int bin = run.first(); bin < run.end(); bin++) {
            if (bin == run.first() || bin == run.end() - 1 || values[bin - 1] != values[bin]
                    || values[bin + 1] != values[bin]) {
                points.add(axis.x(Math.min(endNs, bins.start(bin) + bins.binNs() / 2.0)))
                        .add(scale.y(values[bin], plot));
            }
        }
        return points.add(axis.x(endNs)).add(scale.y(values[run.end() - 1], plot)).build().toArray();
    }
}
