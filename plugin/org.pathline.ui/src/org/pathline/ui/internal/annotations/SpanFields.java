package org.pathline.ui.internal.annotations;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;

/** The part of a form that selects spans by their name and length. */
public final class SpanFields {
    private static final int MOST_CHOICES = 200;
    private static final int MILLISECOND_DIGITS = 6;

    private final Table families;
    private final List<String> patterns = new ArrayList<>();
    private final Combo name;
    private final Text least;
    private final Text slowest;

    /** The table is the view "spans". What is selected now may be null. */
    public SpanFields(Fields fields, Table families, Selection.Spans selected) {
        this.families = families;
        families.stream().limit(MOST_CHOICES).forEach(row -> patterns.add(row.text("span")));
        if (selected != null && !patterns.contains(selected.pattern())) {
            patterns.add(selected.pattern());
        }
        name = fields.choice(Messages.get("log.field.name"), SWT.READ_ONLY, Messages.get("log.field.name.any"));
        patterns.forEach(pattern -> name.add(Formats.printable(pattern)));
        least = fields.text(Messages.get("log.field.least"), selected == null || selected.minNs() == 0 ? ""
                : BigDecimal.valueOf(selected.minNs(), MILLISECOND_DIGITS).stripTrailingZeros().toPlainString(),
                Messages.get("log.field.least.hint"));
        slowest = fields.text(Messages.get("log.field.slowest"),
                selected == null || selected.count() == 0 ? "" : Long.toString(selected.count()),
                Messages.get("log.field.slowest.hint"));
        name.select(selected == null ? 0 : patterns.indexOf(selected.pattern()) + 1);
        name.addListener(SWT.Modify, event -> enable());
        enable();
    }

    /** A selection of spans in a few words. */
    public static String describe(Selection.Spans spans) {
        String name =
                Formats.withoutMnemonics(Formats.printable(spans.pattern().replaceFirst("(?s)(.{40}).+", "$1\u2026")));
        String text = spans.count() == 0 ? Messages.get("log.scope", name)
                : Messages.get("log.scope.slowest", name, Formats.count(spans.count()));
        return spans.minNs() == 0 ? text
                : Messages.get("log.scope.least", text, Annotation.duration(spans.minNs() / 1e9));
    }

    private boolean isChosen() {
        return name.getSelectionIndex() > 0;
    }

    private void enable() {
        least.setEnabled(isChosen());
        slowest.setEnabled(isChosen());
    }

    /** What is wrong with the input, or null. */
    public String problem() {
        if (!isChosen()) {
            return null;
        }
        if (!least.getText().strip().matches("(\\d{1,9}([.,]\\d*)?)?")
                || !slowest.getText().strip().matches("\\d{0,9}")) {
            return Messages.get("log.field.bad");
        }
        Selection.Spans spans = spans();
        return families.find(row -> row.text("span").equals(spans.pattern()))
                .filter(row -> Math.round(row.real("maximum") * 1e9) < spans.minNs())
                .map(row -> Messages.get("log.field.tooLong", Annotation.duration(row.real("maximum")))).orElse(null);
    }

    /** Null for any time. There must be no {@link #problem}. */
    public Selection.Spans spans() {
        if (!isChosen()) {
            return null;
        }
        BigDecimal milliseconds = new BigDecimal("0" + least.getText().strip().replace(',', '.'));
        return new Selection.Spans(patterns.get(name.getSelectionIndex() - 1),
                milliseconds.movePointRight(MILLISECOND_DIGITS).longValue(),
                Long.parseLong("0" + slowest.getText().strip()));
    }
}
