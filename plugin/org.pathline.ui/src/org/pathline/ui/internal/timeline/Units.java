package org.pathline.ui.internal.timeline;

import java.math.BigDecimal;
import java.text.NumberFormat;
import java.util.Set;
import java.util.stream.DoubleStream;

import org.pathline.ui.internal.Messages;

/** Turns times and the values of series into short texts, and finds round numbers. */
final class Units {
    static final String NOTHING = "\u2013";
    private static final String[] PREFIXES = {"n", "\u00b5", "m", "", "k", "M", "G", "T", "P"};
    private static final int UNPREFIXED = 3;
    private static final String[] BINARY_PREFIXES = {"", "Ki", "Mi", "Gi", "Ti"};
    private static final double KIB = 1024;
    private static final Set<String> METRIC = Set.of("s", "W", "J", "V", "A", "Hz", "s/s", "J/s");

    private Units() {
    }

    /** The least of 1, 2, 5, 10, 20... that is no less than a positive number. */
    static double roundUp(double value) {
        double power = Math.pow(10, Math.floor(Math.log10(value)));
        return DoubleStream.of(1, 2, 5, 10).map(step -> step * power).filter(round -> round >= value * (1 - 1e-9))
                .findFirst().orElse(value);
    }

    /** What a round value in the unit is a round multiple of. */
    static double base(double value, String unit) {
        return isBytes(unit) && value >= KIB ? Math.pow(KIB, Math.floor(Math.log(value) / Math.log(KIB))) : 1;
    }

    private static boolean isBytes(String unit) {
        return unit.matches("(bytes|B)(/s)?");
    }

    /** With three digits that count. */
    static String number(double value) {
        if (value != 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e9)) {
            return String.format("%.2e", value);
        }
        NumberFormat format = NumberFormat.getNumberInstance();
        format.setMaximumFractionDigits(
                value == 0 ? 0 : Math.max(0, 2 - (int) Math.floor(Math.log10(Math.abs(value)))));
        return format.format(value + 0.0);
    }

    static String value(double value, String unit) {
        if (!Double.isFinite(value)) {
            return NOTHING;
        }
        if (unit.equals("%")) {
            return (Math.abs(value) < 0.005 ? "0" : number(value)) + unit;
        }
        double size = Math.abs(value);
        if (isBytes(unit)) {
            int step = size < KIB ? 0 : Math.min(BINARY_PREFIXES.length - 1, (int) (Math.log(size) / Math.log(KIB)));
            return number(value / Math.pow(KIB, step)) + " " + BINARY_PREFIXES[step] + unit.replace("bytes", "B");
        }
        boolean isMetric = METRIC.contains(unit);
        int step = size == 0 ? 0 : (int) Math.floor(Math.log10(size * 1.0005) / 3);
        step = Math.max(isMetric ? -UNPREFIXED : 0, Math.min(step, PREFIXES.length - 1 - UNPREFIXED));
        String digits = number(value / Math.pow(1000, step));
        String prefix = PREFIXES[step + UNPREFIXED];
        if (isMetric) {
            return digits + " " + prefix + unit;
        }
        if (unit.equals("threads") && (digits + prefix).equals("1")) {
            return Messages.get("chart.oneThread");
        }
        return digits + prefix + (unit.isEmpty() || unit.startsWith("/") ? "" : " ") + unit;
    }

    static String duration(double lengthNs) {
        return lengthNs >= 1e9 ? number(lengthNs / 1e9) + " s" : value(lengthNs / 1e9, "s");
    }

    /** A moment, in seconds, with the digits that tell it from one a step away. */
    static String time(long timeNs, double stepNs) {
        int decimals = Math.max(0, Math.min(9, 9 - (int) Math.floor(Math.log10(Math.max(1, stepNs)) + 1e-9)));
        return String.format("%,." + decimals + "f s", BigDecimal.valueOf(timeNs, 9));
    }

    static String range(Span span) {
        long stepNs = 1;
        while (stepNs < 1e9 && (span.fromNs() % (stepNs * 10) == 0 && span.toNs() % (stepNs * 10) == 0
                || stepNs * 10_000 <= span.lengthNs())) {
            stepNs *= 10;
        }
        return time(span.fromNs(), stepNs).replace(" s", "") + " \u2013 " + time(span.toNs(), stepNs);
    }

    /** Exactly, as the command line takes it. */
    static String seconds(long timeNs) {
        return BigDecimal.valueOf(timeNs, 9).stripTrailingZeros().toPlainString();
    }
}
