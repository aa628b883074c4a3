package org.pathline.ui.internal.timeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.preference.ColorSelector;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.RGB;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.timeline.Pen.Face;

/** Edits a chart: a row for each series, with its expression. OK changes the chart that was given. */
final class ChartDialog extends FormDialog {
    private static final int MOST_SERIES = 10;

    private final Timeline timeline;
    private final Chart chart;
    private final List<SeriesRow> rows = new ArrayList<>();
    private Composite list;
    private Text title;
    private Combo style;
    private Combo arrangement;
    private Button logarithmic;
    private Button add;

    ChartDialog(Shell parent, Timeline timeline, Chart chart) {
        super(parent, Messages.get("chart.dialog"), Messages.get("chart.message"));
        this.timeline = timeline;
        this.chart = chart;
    }

    static String titleOf(Chart.Style style) {
        return switch (style) {
            case FILLED -> Messages.get("chart.filled");
            case LINE -> Messages.get("chart.line");
            case BAR -> Messages.get("chart.bar");
        };
    }

    @Override
    protected void createForm(Composite form) {
        title = field(form, Messages.get("chart.title"), chart.title, Messages.get("chart.titleHint"));
        topLabel(form, Messages.get("chart.series"));
        list = new Composite(form, SWT.NONE);
        GridLayoutFactory.fillDefaults().numColumns(5).spacing(6, 6).applyTo(list);
        GridDataFactory.fillDefaults().span(2, 1).grab(true, false).applyTo(list);
        new Label(form, SWT.NONE);
        add = button(form, Messages.get("chart.addSeries"), () -> {
            rows.add(new SeriesRow(new Chart.Series("", "", "", null)));
            rows.get(rows.size() - 1).expression.control().setFocus();
            refit();
        });
        GridDataFactory.swtDefaults().span(2, 1).applyTo(add);
        chart.series.forEach(series -> rows.add(new SeriesRow(series)));
        style = choice(form, Messages.get("chart.styleLabel"), chart.style.ordinal(),
                Arrays.stream(Chart.Style.values()).map(ChartDialog::titleOf).toArray(String[]::new));
        arrangement = choice(form, Messages.get("chart.arrangement"), chart.isStacked ? 1 : 0,
                Messages.get("chart.overlaid"), Messages.get("chart.stacked"));
        new Label(form, SWT.NONE);
        logarithmic = new Button(form, SWT.CHECK);
        logarithmic.setText(Messages.get("chart.logarithmic"));
        logarithmic.setSelection(chart.isLogarithmic);
        rows.get(0).expression.control().setFocus();
    }

    private void refit() {
        getShell().setSize(getShell().getSize().x, getShell().computeSize(SWT.DEFAULT, SWT.DEFAULT).y);
        getShell().layout(true, true);
        check();
    }

    @Override
    protected String problem() {
        add.setEnabled(rows.size() < MOST_SERIES);
        arrangement.setEnabled(rows.size() > 1);
        rows.forEach(row -> row.remove.setEnabled(rows.size() > 1));
        return rows.stream().filter(row -> !row.expression.control().getText().isBlank()).map(row -> row.mistake)
                .filter(Objects::nonNull).findFirst().orElse(null);
    }

    @Override
    protected void okPressed() {
        List<Chart.Series> series =
                rows.stream().map(SeriesRow::series).filter(one -> !one.expression().isEmpty()).toList();
        if (series.isEmpty()) {
            setErrorMessage(Messages.get("chart.noSeries"));
            return;
        }
        chart.title = title.getText().strip();
        chart.series = series;
        chart.style = Chart.Style.values()[style.getSelectionIndex()];
        chart.isStacked = arrangement.getSelectionIndex() == 1;
        chart.isLogarithmic = logarithmic.getSelection();
        chart.resize(Math.max(chart.height, (series.size() + 1) * (Lettering.height(Face.PLAIN) + 1) + 8));
        super.okPressed();
    }

    /** The controls of one series. */
    private final class SeriesRow {
        private final ExpressionField expression;
        private final Text name;
        private final Text unit;
        private final ColorSelector selector;
        private final Button remove;
        private RGB color;
        private String mistake;

        SeriesRow(Chart.Series series) {
            expression = new ExpressionField(list, timeline, found -> {
                mistake = found;
                check();
            });
            GridDataFactory.fillDefaults().align(SWT.FILL, SWT.CENTER).grab(true, false).hint(340, SWT.DEFAULT)
                    .applyTo(expression.control());
            expression.control().setText(timeline.facts().seriesCalled(series.expression())
                    .map(row -> row.text("reference")).orElse(series.expression()));
            expression.control().setCaretOffset(expression.control().getCharCount());
            name = small(series.title(), Messages.get("chart.name"), 110);
            unit = small(series.unit(), Messages.get("chart.unit"), 50);
            color = series.color();
            selector = new ColorSelector(list);
            int hue = timeline.layout().charts.contains(chart) ? chart.hue : timeline.layout().nextHue();
            selector.setColorValue(
                    color != null ? color : Easel.hue(hue + rows.size(), new Palette().isDark()).getRGB());
            selector.addListener(event -> color = selector.getColorValue());
            selector.getButton().setToolTipText(Messages.get("chart.color"));
            remove = new Button(list, SWT.PUSH);
            remove.setImage(Icon.DELETE.image());
            remove.setToolTipText(Messages.get("chart.removeSeries"));
            remove.addListener(SWT.Selection, event -> {
                rows.remove(this);
                List.of(expression.control(), name, unit, selector.getButton(), remove).forEach(Control::dispose);
                refit();
            });
        }

        private Text small(String value, String hint, int width) {
            Text text = new Text(list, SWT.BORDER);
            text.setText(value);
            text.setMessage(hint);
            text.setToolTipText(hint);
            GridDataFactory.swtDefaults().hint(width, SWT.DEFAULT).applyTo(text);
            return text;
        }

        Chart.Series series() {
            return new Chart.Series(expression.control().getText().strip(), name.getText().strip(),
                    unit.getText().strip(),
                    color);
        }
    }
}
