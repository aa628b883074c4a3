package org.pathline.ui.internal.data;

import java.util.Comparator;
import java.util.List;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyleRange;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;

/** What a test of the target found: the worst first, each with its remedy, as text that can be copied. */
final class Findings {
    private static final List<String> VERDICTS = List.of("problem", "limited", "ok");
    private static final int INDENT = 22;

    private final StyledText text;

    Findings(Composite parent) {
        text = new StyledText(parent, SWT.BORDER | SWT.READ_ONLY | SWT.WRAP | SWT.V_SCROLL);
        GridDataFactory.fillDefaults().span(3, 1).grab(true, true).hint(300, 150).applyTo(text);
        text.setMargins(10, 8, 10, 8);
        text.setLineSpacing(3);
        text.setCaret(null);
        text.setWrapIndent(INDENT);
        text.setTabStops(new int[]{INDENT});
        text.setAlwaysShowScrollBars(false);
        Palette.paintWith(Palette::surface, text);
    }

    void say(String message) {
        text.setText("");
        append(message, new Palette().muted(), SWT.NORMAL);
    }

    void show(PathlineException failure) {
        text.setText("");
        add("problem", Messages.get("target.unreached"), failure.getMessage(), failure.remedy());
    }

    void show(Table findings) {
        List<Row> rows =
                findings.stream().sorted(Comparator.comparing(row -> VERDICTS.indexOf(row.text("verdict")))).toList();
        text.setText("");
        append(switch (rows.isEmpty() ? "ok" : rows.get(0).text("verdict")) {
            case "problem" -> Messages.get("target.verdict.problem");
            case "limited" -> Messages.get("target.verdict.limited");
            default -> Messages.get("target.verdict.ok");
        }, new Palette().text(), SWT.BOLD);
        rows.forEach(row -> add(row.text("verdict"), row.text("topic"), row.text("finding"), row.text("remedy")));

    }

    private void add(String verdict, String topic, String finding, String remedy) {
        Palette palette = new Palette();
        String start = text.getCharCount() == 0 ? "" : "\n";
        switch (verdict) {
            case "problem" -> append(start + "\u2715\t", palette.hot(), SWT.BOLD);
            case "limited" ->
                append(start + "\u25b2\t", Palette.blend(palette.warm(), palette.hot(), 0.25), SWT.NORMAL);
            default -> append(start + "\u2713\t", palette.comment(), SWT.BOLD);
        }
        append(Formats.printable(topic) + "  ", palette.text(), SWT.BOLD);
        append(Formats.printable(finding), palette.text(), SWT.NORMAL);
        if (!remedy.isEmpty()) {
            append("\n\t" + Errors.sentence(Formats.printable(remedy)), palette.muted(), SWT.NORMAL);
        }
    }

    private void append(String words, Color color, int style) {
        int start = text.getCharCount();
        text.replaceTextRange(start, 0, words);
        text.setTopPixel(0);
        text.setStyleRange(new StyleRange(start, words.length(), color, null, style));
    }
}
