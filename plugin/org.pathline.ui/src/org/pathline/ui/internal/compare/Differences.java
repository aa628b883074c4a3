package org.pathline.ui.internal.compare;

import java.util.List;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.grid.Cell;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.panes.FlameCanvas;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.source.LineDifferences;

/** How differences look: in tables, in the flame graph and in the editor's ruler. A cost is "self" or "total". */
record Differences(Runs runs) implements FlameCanvas.Look, LineDifferences {
    private static final String MINUS = "\u2212";
    private static final String[] PREFIXES = {"", "k", "M", "G", "T"};
    private static final int BAR_HEIGHT = 8;

    /** About three digits. */
    static String rounded(double value) {
        double scaled = value;
        int prefix = 0;
        for (; Math.abs(scaled) >= 1000 && prefix < PREFIXES.length - 1; prefix++) {
            scaled /= 1000;
        }
        boolean isWhole = Math.abs(scaled) >= 100 || prefix == 0 && scaled == Math.rint(scaled);
        return String.format(isWhole ? "%.0f" : Math.abs(scaled) >= 10 ? "%.1f" : "%.2f", scaled)
                + (prefix == 0 ? "" : " " + PREFIXES[prefix]);
    }

    static String signed(double value, String magnitude) {
        boolean roundsToNothing = magnitude.chars().noneMatch(digit -> Character.digit(digit, 10) > 0);
        return (roundsToNothing ? "" : value > 0 ? "+" : MINUS) + magnitude;
    }

    static String change(Row row, String column) {
        return row.hasValue(column) ? signed(row.real(column), Formats.percent(Math.abs(row.real(column)))) : "";
    }

    static Color colorOf(String verdict, Palette palette) {
        return switch (verdict) {
            case "more" -> palette.hot();
            case "less" -> palette.accent();
            default -> palette.muted();
        };
    }

    /** A word and a sign, so that nothing depends on colour. */
    static Column verdict(String name) {
        return new Column(name, Messages.get("compare.column.verdict"), 9)
                .help(Messages.get("compare.column.verdict.help")).text(row -> switch (row.text(name)) {
                    case "more" -> Messages.get("compare.more");
                    case "less" -> Messages.get("compare.less");
                    case "noise" -> Messages.get("compare.noise");
                    default -> Messages.get("compare.unknown");
                }).painter(cell -> cell.text(colorOf(cell.row().text(name), cell.palette())));
    }

    private String amount(double value) {
        if (!runs.isTime()) {
            return rounded(value);
        }
        if (value > 0 && value < 0.00095) {
            return Messages.get("format.milliseconds", String.format("%.2f", value * 1000));
        }
        // From where milliseconds would round to a thousand.
        return value < 0.9995 ? Formats.seconds(value)
                : Messages.get("format.seconds", String.format(value < 100 ? "%.2f" : "%,.0f", value));
    }

    private String amountDifference(Row row, String cost) {
        double difference = row.real(cost + "_difference");
        return signed(difference, amount(Math.abs(difference)));
    }

    private static String shareDifference(Row row, String cost) {
        double points = row.real(cost + "_difference_percent");
        return signed(points, Messages.get("compare.points", String.format("%.1f", Math.abs(points))));
    }

    /** In the terms that the comparison judges. */
    private String difference(Row row, String cost) {
        return runs.isByShare() ? shareDifference(row, cost) : amountDifference(row, cost);
    }

    private static boolean isNoise(Row row, String cost) {
        return row.text(cost + "_verdict").equals("noise");
    }

    String describe(Row row, String cost) {
        return Messages.get("compare.cost", amount(row.real(cost + "_before")),
                Formats.cell(row, cost + "_before_percent"), amount(row.real(cost + "_after")),
                Formats.cell(row, cost + "_after_percent"),
                isNoise(row, cost) ? Messages.get("compare.withinNoise") : difference(row, cost));
    }

    private String describeBoth(Row row) {
        return Messages.get("cost.self", describe(row, "self")) + "\n"
                + Messages.get("cost.total", describe(row, "total"));
    }

    /** The columns of one cost. The bars of a table share the scale. */
    List<Column> columns(String cost, double[] scale) {
        Column difference = figure(cost, "_difference", Messages.get("compare.column.difference"), 20)
                .text(row -> amountDifference(row, cost));
        Column points = figure(cost, "_difference_percent", Messages.get("compare.column.points"), 7)
                .text(row -> shareDifference(row, cost)).help(Messages.get("compare.column.points.help"));
        Column judged = runs.isByShare() ? points : difference;
        difference.characters(8);
        judged.characters(22).left().painter(cell -> paintBar(cell, judged, cost, scale[0]));
        return List.of(verdict(cost + "_verdict"), judged,
                figure(cost, "_before", Messages.get("compare.before"), 7)
                        .text(row -> amount(row.real(cost + "_before"))),
                figure(cost, "_after", Messages.get("compare.after"), 7)
                        .text(row -> amount(row.real(cost + "_after"))),
                figure(cost, "_change_percent", Messages.get("compare.column.change"), 7)
                        .text(row -> row.real(cost + "_before") == 0 && row.real(cost + "_after") > 0
                                ? Messages.get("compare.new")
                                : change(row, cost + "_change_percent")),
                figure(cost, "_before_percent", Messages.get("compare.column.beforeShare"), 6),
                figure(cost, "_after_percent", Messages.get("compare.column.afterShare"), 6),
                runs.isByShare() ? difference : points,
                figure(cost, "_before_samples", Messages.get("compare.column.beforeSamples"), 6).hidden(),
                figure(cost, "_after_samples", Messages.get("compare.column.afterSamples"), 6).hidden(),
                figure(cost, "_p_value", Messages.get("compare.column.chance"), 6).hidden()
                        .help(Messages.get("compare.column.chance.help"))
                        .text(row -> String.format("%.2g", row.real(cost + "_p_value"))));
    }

    /** With what it calls. */
    Column totalDifference() {
        return figure("total", judgedSuffix(), Messages.get("compare.column.total"), 8)
                .help(Messages.get("compare.column.total.help")).text(row -> difference(row, "total"));
    }

    String judgedSuffix() {
        return runs.isByShare() ? "_difference_percent" : "_difference";
    }

    private Column figure(String cost, String suffix, String title, int characters) {
        return new Column(cost + suffix, title, characters).right().tip(this::describeBoth)
                .painter(cell -> cell.text(isNoise(cell.row(), cost) ? cell.palette().muted() : cell.palette().text()));
    }

    /** The figure, and then a bar that goes left or right from the middle of the rest. */
    private static void paintBar(Cell cell, Column column, String cost, double scale) {
        Row row = cell.row();
        Rectangle bounds = cell.bounds();
        Palette palette = cell.palette();
        int labelWidth = cell.gc().stringExtent("+888.8 ms").x;
        Drawing.text(cell.gc(), column.textOf(row), isNoise(row, cost) ? palette.muted() : palette.text(),
                new Rectangle(bounds.x, bounds.y, labelWidth, bounds.height), SWT.RIGHT);
        int half = (bounds.width - labelWidth) / 2 - BAR_HEIGHT;
        int middle = bounds.x + labelWidth + BAR_HEIGHT + half;
        int length = scale > 0 ? (int) Math.round(half * row.real(column.name()) / scale) : 0;
        if (half > 0) {
            Drawing.fill(cell.gc(), palette.line(), new Rectangle(middle, bounds.y, 1, bounds.height));
            Drawing.fillRounded(cell.gc(),
                    isNoise(row, cost) ? palette.tint(palette.text(), 0.25)
                            : colorOf(row.text(cost + "_verdict"), palette),
                    new Rectangle(middle + Math.min(length, 0) + (length > 0 ? 1 : 0),
                            bounds.y + (bounds.height - BAR_HEIGHT) / 2, Math.abs(length), BAR_HEIGHT),
                    2);
        }
    }

    @Override
    public Color colorOf(Row box, Palette palette) {
        double heat = box.real("heat");
        return heat == 0 ? palette.tint(palette.text(), 0.13)
                : palette.tint(heat > 0 ? palette.hot() : palette.accent(), 0.2 + 0.65 * Math.sqrt(Math.abs(heat)));
    }

    @Override
    public String figureOf(Row box) {
        return isNoise(box, "total") ? "" : difference(box, "total");
    }

    @Override
    public String describe(Row box) {
        return Formats.cell(box, "function") + "\n" + describeBoth(box);
    }

    @Override
    public Loader.Work<Table> linesOf(String file) {
        return runs.work(View.FILE_LINES, query -> query.file(file));
    }

    @Override
    public String label(Row line) {
        return isNoise(line, "total") ? "\u2248" : difference(line, "total");
    }

    @Override
    public String tip(Row line) {
        return describeBoth(line);
    }
}
