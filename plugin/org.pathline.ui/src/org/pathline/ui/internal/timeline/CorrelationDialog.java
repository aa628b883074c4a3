package org.pathline.ui.internal.timeline;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;

import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.timeline.Pen.Face;

/** Plots one series against another between the calipers, with r and a fitted line. */
final class CorrelationDialog extends FormDialog {
    private static final int BINS = 200;

    private final Timeline timeline;
    private final List<Chart.Series> choices;
    private final int first;
    private Combo xChoice;
    private Combo yChoice;
    private Scatter scatter;
    private Pump pump;

    /** The row of the view "correlation", and each axis's bins and unit. */
    private record Fit(Row line, List<Curve> curves, List<ChartData.Unit> units) {
    }

    /** The chart, which may be null, gives the horizontal axis. */
    CorrelationDialog(Shell parent, Timeline timeline, Chart chart) {
        super(parent, Messages.get("chart.correlation"),
                Messages.get("chart.correlationMessage", Units.range(timeline.calipers()), BINS));
        this.timeline = timeline;
        choices = timeline.layout().charts.stream().sorted(Comparator.comparing(each -> each.isHidden))
                .flatMap(each -> each.series.stream().map(series -> new Chart.Series(series.expression(),
                        each.label() + (each.series.size() > 1 ? ": " + series.label() : ""), series.unit(), null)))
                .toList();
        first = chart == null ? 0
                : choices.stream().map(Chart.Series::expression).toList().indexOf(chart.expressions().get(0));
    }

    @Override
    protected void createForm(Composite form) {
        String[] titles = choices.stream().map(Chart.Series::label).toArray(String[]::new);
        xChoice = choice(form, Messages.get("chart.across"), first, titles);
        yChoice = choice(form, Messages.get("chart.up"), first == 0 ? Math.min(1, titles.length - 1) : 0, titles);
        scatter = new Scatter(form);
        GridDataFactory.fillDefaults().span(3, 1).grab(true, true).hint(560, 340).applyTo(scatter);
        pump = new Pump(timeline, scatter, this::request);
        Runnable again = pump::restart;
        timeline.session().listeners().add(again);
        scatter.addListener(SWT.Dispose, event -> timeline.session().listeners().remove(again));
    }

    @Override
    protected void createButtonsForButtonBar(Composite parent) {
        createButton(parent, IDialogConstants.OK_ID, IDialogConstants.CLOSE_LABEL, true);
    }

    @Override
    protected String problem() {
        pump.restart();
        return null;
    }

    private void request(Pump loader) {
        if (choices.isEmpty()) {
            return;
        }
        Span range = timeline.calipers();
        int count = (int) Math.max(1, Math.min(BINS, range.lengthNs()));
        ChartData.Order order = new ChartData.Order(null,
                List.of(choices.get(xChoice.getSelectionIndex()), choices.get(yChoice.getSelectionIndex())),
                Chart.Lanes.NONE, new Axis.Bins(range.fromNs(), Math.max(1, range.lengthNs() / count), count), range,
                timeline.facts(), List.of());
        loader.load(queries -> {
            ChartData data = order.load(queries);
            return Map.entry(data.mistake(), !data.mistake().isEmpty() ? Optional.<Fit>empty()
                    : Optional.of(new Fit(queries.run(order.bins().query(queries, View.CORRELATION, queries.selection())
                            .series(order.expressions())).get(0), data.curvesOf(ChartData.Lane.WHOLE), data.units())));
        }, result -> scatter.show(result.getValue().orElse(null), result.getKey()));
    }

    /** A dot for each bin. */
    private static final class Scatter extends Surface {
        private Fit fit;
        private String mistake = "";

        Scatter(Composite parent) {
            super(parent, SWT.NO_FOCUS);
        }

        void show(Fit newFit, String newMistake) {
            fit = newFit;
            mistake = Formats.printable(newMistake);
            redraw();
        }

        @Override
        public String spoken() {
            if (fit == null) {
                return mistake;
            }
            Row line = fit.line();
            if (!line.hasValue("r")) {
                return Messages.get("chart.steady");
            }
            return Formats.join(String.format("r = %.3f", line.real("r")),
                    String.format("y = %s x %s %s", Units.number(line.real("slope")),
                            line.real("intercept") < 0 ? "\u2212" : "+",
                            Units.number(Math.abs(line.real("intercept")))),
                    Messages.get("chart.bins", Formats.cell(line, "bins")));
        }

        private Scale scaleOf(int axis) {
            Curve curve = fit.curves().get(axis);
            return Scale.of(Chart.of("", "", ""),
                    List.of(List
                            .of(new Curve(curve.bins(), curve.rows(), curve.means(), new double[0], curve.means()))),
                    fit.units().get(axis).ofMean());
        }

        @Override
        protected void paint(GC gc, Palette palette) {
            Rectangle area = getClientArea();
            try (GcPen pen = new GcPen(gc)) {
                Easel easel = new Easel(pen, palette);
                easel.confine(area);
                pen.ink(easel.surface).box(area);
                easel.label(spoken(), Face.BOLD, easel.text, new Rectangle(8, 4, area.width - 16, 28), SWT.CENTER);
                if (fit != null) {
                    paintPlot(easel, new Rectangle(84, 40, area.width - 130, area.height - 70), scaleOf(0), scaleOf(1));
                }
            }
        }

        private void paintPlot(Easel easel, Rectangle plot, Scale across, Scale up) {
            for (int half = 0; half <= 2; half++) {
                int x = plot.x + plot.width * half / 2;
                int y = plot.y + plot.height * (2 - half) / 2;
                easel.pen.ink(easel.line).box(x, plot.y, 1, plot.height);
                easel.pen.box(plot.x, y, plot.width + 1, 1);
                easel.label(
                        Units.value(across.low() + (across.high() - across.low()) * half / 2,
                                fit.units().get(0).ofMean()),
                        Face.SMALL, easel.muted, new Rectangle(x - 45, plot.y + plot.height + 4, 90, 20), SWT.CENTER);
                easel.label(Units.value(up.low() + (up.high() - up.low()) * half / 2, fit.units().get(1).ofMean()),
                        Face.SMALL, easel.muted, new Rectangle(0, y - 10, plot.x - 8, 20), SWT.RIGHT);
            }
            double[] xs = fit.curves().get(0).means();
            double[] ys = fit.curves().get(1).means();
            easel.pen.ink(easel.accent, 0.55);
            for (int bin = 0; bin < xs.length; bin++) {
                if (Double.isFinite(xs[bin] + ys[bin])) {
                    easel.pen.roundBox(new Rectangle((int) (plot.x + plot.width * across.share(xs[bin])) - 3,
                            (int) up.y(ys[bin], plot) - 3, 7, 7), 4);
                }
            }
            Row line = fit.line();
            DoubleUnaryOperator height = x -> plot.y
                    + plot.height * (up.high() - line.real("intercept") - line.real("slope") * x)
                            / (up.high() - up.low());
            if (line.hasValue("r")) {
                easel.clip(plot);
                easel.pen.ink(easel.palette.hot()).line(2, plot.x, height.applyAsDouble(across.low()),
                        plot.x + plot.width,
                        height.applyAsDouble(across.high()));
            }
        }
    }
}
