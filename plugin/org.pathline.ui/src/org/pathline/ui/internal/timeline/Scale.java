package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

import org.eclipse.swt.graphics.Rectangle;

/** The values at the bottom and the top of a plot. */
record Scale(double low, double high, boolean isLogarithmic) {
    /** A peak may squash the curve by this much; a higher one runs off the top. */
    private static final double MOST_HEADROOM = 2.5;
    private static final double MOST_DECADES = 1e6;
    private static final double[] STEPS = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10};

    /** One scale for several lanes, each with a curve for every series. */
    static Scale of(Chart chart, Collection<List<Curve>> lanes, String unit) {
        java.util.DoubleSummaryStatistics values = new java.util.DoubleSummaryStatistics();
        double peak = 0;
        double leastPositive = Double.POSITIVE_INFINITY;
        for (List<Curve> curves : lanes) {
            for (double[] tops : tops(chart, curves, Curve::totals)) {
                Arrays.stream(tops).filter(Double::isFinite).forEach(values);
            }
            for (Curve curve : curves) {
                Arrays.stream(curve.means()).filter(Double::isFinite).forEach(values);
                peak = Arrays.stream(curve.peaks()).filter(Double::isFinite).reduce(peak, Math::max);
                leastPositive = Arrays.stream(curve.means()).filter(mean -> mean > 0).reduce(leastPositive, Math::min);
            }
        }
        if (values.getCount() == 0 || values.getMin() == 0 && values.getMax() == 0 && peak == 0) {
            return new Scale(0, unit.equals("%") ? 100 : 1, false);
        }
        if (chart.isLogarithmic && Double.isFinite(leastPositive)) {
            double high = Math.pow(10, Math.ceil(Math.log10(Math.max(values.getMax(), peak))));
            double low = Math.pow(10, Math.floor(Math.log10(leastPositive / 2)));
            return new Scale(Math.max(low, high / MOST_DECADES), high, true);
        }
        double least = chart.style == Chart.Style.LINE ? values.getMin() : Math.min(0, values.getMin());
        double most = chart.style == Chart.Style.LINE ? values.getMax() : Math.max(0, values.getMax());
        double reach = most > least ? least + (most - least) * MOST_HEADROOM : peak;
        return around(least, peak > 0 ? Math.max(most, Math.min(peak, reach)) : most, unit);
    }

    /** It starts at 0, unless that would hide how a line varies. */
    private static Scale around(double least, double most, String unit) {
        double base = Units.base(Math.max(most, -least), unit);
        if (least >= 0 && (least < most / 2 || most - least < most * 1e-9)) {
            double high = Math.max(Double.MIN_NORMAL, most / base);
            double power = Math.pow(10, Math.floor(Math.log10(high)));
            return new Scale(0, base * Arrays.stream(STEPS).map(step -> step * power)
                    .filter(round -> round >= high * (1 - 1e-9)).findFirst().orElse(high), false);
        }
        // Labels have three digits, and the two must differ.
        double step = base * Units.roundUp(Math.max((most - least) / 4, Math.max(most, -least) / 100) / base);
        double low = Math.floor(least / step) * step;
        return new Scale(low, Math.max(low + step, Math.ceil(most / step) * step), false);
    }

    /** The upper edge of each curve: its own values, or stacked, those with all before it. */
    static List<double[]> tops(Chart chart, List<Curve> curves, Function<Curve, double[]> column) {
        List<double[]> tops = new ArrayList<>();
        for (Curve curve : curves) {
            double[] top = column.apply(curve).clone();
            for (int bin = 0; chart.isStacked && !tops.isEmpty() && bin < top.length; bin++) {
                top[bin] += tops.get(tops.size() - 1)[bin];
            }
            tops.add(top);
        }
        return tops;
    }

    /** From 0 at the bottom to 1 at the top. */
    double share(double value) {
        double share = isLogarithmic ? Math.log(Math.max(value, low) / low) / Math.log(high / low)
                : (value - low) / (high - low);
        return Math.max(0, Math.min(1, share));
    }

    double y(double value, Rectangle plot) {
        return plot.y + plot.height * (1 - share(value));
    }
}
