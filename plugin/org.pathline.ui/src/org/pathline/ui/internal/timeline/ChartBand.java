package org.pathline.ui.internal.timeline;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.RGB;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.timeline.Pen.Face;

/** A chart, or one of the lanes that it unfolds into. Its data is null until it has been in view. */
record ChartBand(Timeline timeline, Chart chart, ChartData data, ChartData.Lane lane, String title, int height,
        Supplier<Scale> scale) implements Band {
    /** A lower lane is a strip of colour. */
    static final int LEAST_CURVE_HEIGHT = 16;

    @Override
    public Object key() {
        return List.of(chart, lane);
    }

    boolean isWhole() {
        return lane.equals(ChartData.Lane.WHOLE);
    }

    @Override
    public int depth() {
        return isWhole() ? 0 : 1;
    }

    @Override
    public Fold fold() {
        if (!isWhole() || data == null || !data.hasCores()) {
            return Fold.NONE;
        }
        return chart.lanes == Chart.Lanes.NONE ? Fold.CLOSED : Fold.OPEN;
    }

    @Override
    public void toggle() {
        Chart.Lanes first = timeline.clusters().size() > 1 ? Chart.Lanes.CLUSTERS : Chart.Lanes.CORES;
        if (data != null && data.hasCores()) {
            chart.lanes = chart.lanes == Chart.Lanes.NONE ? first
                    : chart.lanes == Chart.Lanes.CLUSTERS ? Chart.Lanes.CORES : Chart.Lanes.NONE;
            timeline.save();
        }
    }

    private Color colorOf(int index, boolean isDark) {
        RGB chosen = data.series().get(index).color();
        return chosen != null ? new Color(chosen) : Easel.hue(chart.hue + index, isDark);
    }

    private String mean(Row bin, int index) {
        return Units.value(bin.real("mean"), data.units().get(index).ofMean());
    }

    /** The sum of an amount, and the mean of a level. */
    private String figure(int index) {
        ChartData.Unit unit = data.units().get(index);
        return data.summaryOf(lane, index)
                .map(bin -> unit.ofSum() == null ? mean(bin, index) : Units.value(bin.real("value"), unit.ofSum()))
                .orElse("");
    }

    @Override
    public void paintHeading(Easel easel, Rectangle room) {
        int step = Lettering.height(Face.PLAIN) + 1;
        boolean isOneLine = !isWhole() || height < 2 * step + 8;
        if (height < LEAST_CURVE_HEIGHT) {
            int every = (int) Math.pow(2, Math.ceil(Math.log((double) step / height) / Math.log(2)));
            easel.label(lane.number() % every == 0 ? title : "", Face.SMALL, easel.muted,
                    new Rectangle(room.x, room.y - 2, room.width, Lettering.height(Face.SMALL)), SWT.LEFT);
            return;
        }
        Rectangle line = new Rectangle(room.x, room.y, room.width, isWhole() ? step + 9 : height);
        if (isOneLine && data != null) {
            easel.take(figure(0), isWhole() ? Face.PLAIN : Face.SMALL, easel.text, line, SWT.RIGHT);
        }
        easel.take(title, isWhole() ? Face.BOLD : Face.SMALL, isWhole() ? easel.text : easel.muted, line, SWT.LEFT);
        for (int index = 0; !isOneLine && data != null && index < data.series().size(); index++) {
            line = new Rectangle(room.x, room.y + 5 + (index + 1) * step, room.width, step);
            if (line.y + step <= room.y + height) {
                paintLegend(easel, index, line);
            }
        }
    }

    private void paintLegend(Easel easel, int index, Rectangle line) {
        easel.swatch(colorOf(index, easel.isDark), line);
        if (data.series().size() > 1) {
            easel.take(figure(index), Face.PLAIN, easel.text, line, SWT.RIGHT);
            easel.take(data.series().get(index).label(), Face.SMALL, easel.muted, line, SWT.LEFT);
            return;
        }
        easel.take(figure(index), Face.PLAIN, easel.text, line, SWT.LEFT);
        data.summaryOf(lane, index).ifPresent(bin -> easel.take(remark(bin), Face.SMALL, easel.muted, line, SWT.LEFT));
    }

    /** What kind of figure the first series' is, or what it is a part of. */
    private String remark(Row bin) {
        ChartData.Unit unit = data.units().get(0);
        if (Double.compare(bin.real("value"), bin.real("total")) != 0) {
            String whole = Units.value(bin.real("total"), Objects.toString(unit.ofSum(), unit.ofMean()));
            return Messages.get("chart.of", whole.replaceFirst(" [a-z]{4,}$", ""));
        }
        if (!bin.hasValue("value")) {
            return "";
        }
        return unit.ofSum() == null ? Messages.get("chart.average") : Messages.get("chart.inAll");
    }

    @Override
    public void paintPlot(Easel easel, Rectangle plot) {
        if (data == null) {
            return;
        }
        if (!data.mistake().isEmpty()) {
            easel.message(Formats.printable(data.mistake()), plot);
            return;
        }
        List<Curve> curves = data.curvesOf(lane);
        boolean isDark = easel.isDark;
        int above = isWhole() ? 7 : height < LEAST_CURVE_HEIGHT ? 1 : 3;
        Rectangle inner = new Rectangle(plot.x, plot.y + above, plot.width, plot.height - above - (isWhole() ? 1 : 0));
        CurvePainter painter = new CurvePainter(easel, timeline.axis(), scale.get(), inner);
        if (height < LEAST_CURVE_HEIGHT) {
            curves.stream().limit(1).forEach(curve -> painter.paintAsStrip(curve, colorOf(0, isDark)));
            return;
        }
        painter.paint(chart, curves, index -> colorOf(index, isDark));
        if (isWhole() && height > 2 * Lettering.height(Face.SMALL) + 10) {
            paintBound(easel, scale.get().high(), inner.x, inner.y - 3);
            if (scale.get().low() != 0) {
                paintBound(easel, scale.get().low(), inner.x,
                        inner.y + inner.height - Lettering.height(Face.SMALL) - 1);
            }
        }
    }

    private void paintBound(Easel easel, double value, int x, int y) {
        String text = Units.value(value, data.units().get(0).ofMean());
        Rectangle box = new Rectangle(x + 3, y, Lettering.width(text, Face.SMALL) + 8, Lettering.height(Face.SMALL));
        easel.pen.ink(easel.surface, 0.78).roundBox(box, 3);
        easel.label(text, Face.SMALL, easel.muted, box, SWT.CENTER);
    }

    private String fullTitle() {
        return isWhole() ? title : chart.label() + ", " + title;
    }

    @Override
    public Card cardAt(long timeNs, int y) {
        List<Curve> curves = data == null ? List.of() : data.curvesOf(lane);
        if (curves.isEmpty() || curves.get(0).at(timeNs).isEmpty() || timeNs >= timeline.axis().durationNs()) {
            return null;
        }
        Card card = new Card(fullTitle(), Units.time(timeNs, timeline.axis().nsPerPixel()));
        for (int index = 0; index < curves.size(); index++) {
            describe(card, curves.get(index).at(timeNs).orElseThrow(), index);
        }
        return card;
    }

    private void describe(Card card, Row bin, int index) {
        ChartData.Unit unit = data.units().get(index);
        boolean isAlone = data.series().size() == 1;
        Span span = Span.ofSeconds(bin.real("time"), bin.real("duration"));
        card.add(colorOf(index, new Palette().isDark()),
                isAlone ? Messages.get("chart.over", Units.duration(span.lengthNs()))
                        : data.series().get(index).label(),
                bin.hasValue("mean") ? mean(bin, index) : Messages.get("chart.gap"));
        if (!isAlone || !bin.hasValue("mean")) {
            return;
        }
        if (unit.ofSum() != null) {
            card.add(Messages.get("chart.sum"), Units.value(bin.real("value"), unit.ofSum()));
        }
        if (bin.real("maximum") > bin.real("minimum")) {
            card.add(Messages.get("chart.peak"), Units.value(bin.real("maximum"), unit.ofMean()));
            card.add(Messages.get("chart.lowest"), Units.value(bin.real("minimum"), unit.ofMean()));
        }
        if (Double.compare(bin.real("mean"), bin.real("total_mean")) != 0) {
            card.add(Messages.get("chart.allThreads"), Units.value(bin.real("total_mean"), unit.ofMean()));
        }
        if (bin.real("known_percent") < 100 && span.toNs() < timeline.axis().durationNs()) {
            card.add(Messages.get("chart.known"), Formats.percent(bin.real("known_percent")));
        }
    }

    @Override
    public Card summary() {
        Card card = new Card(fullTitle(), Units.range(timeline.focus()));
        for (int index = 0; data != null && index < data.series().size(); index++) {
            int series = index;
            data.summaryOf(lane, index).ifPresent(bin -> describe(card, bin, series));
        }
        return data == null || data.mistake().isEmpty() ? card : card.add(data.mistake(), "");
    }
}
