package org.pathline.ui.internal.timeline;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.eclipse.jface.bindings.keys.KeyStroke;
import org.eclipse.jface.fieldassist.ContentProposal;
import org.eclipse.jface.fieldassist.ContentProposalAdapter;
import org.eclipse.jface.fieldassist.IContentProposal;
import org.eclipse.jface.fieldassist.IContentProposalListener;
import org.eclipse.jface.fieldassist.IControlContentAdapter;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyleRange;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.View;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.report.Loader;

/** A line for an expression: it completes names, and underlines the place of a mistake as it is typed. */
final class ExpressionField {
    private static final Pattern WORD_AT_END = Pattern.compile("\\$\\{[^}]*$|\\$(?:[\\w.:]|-(?!\\d))*$|[A-Za-z]*$");

    private final StyledText text;
    private final Timeline timeline;
    private final Loader checker;
    private final Consumer<String> onCheck;

    /** {@code onCheck} gets what is wrong with the latest text, or null. */
    ExpressionField(Composite parent, Timeline timeline, Consumer<String> onCheck) {
        this.timeline = timeline;
        this.onCheck = onCheck;
        text = new StyledText(parent, SWT.SINGLE | SWT.BORDER);
        text.setFont(new Palette().codeFont());
        text.setMargins(7, 6, 7, 6);
        checker = timeline.session().loader(text, error -> onCheck.accept(Errors.describe(error)));
        text.addListener(SWT.Modify, event -> check());
        ContentProposalAdapter completion = new ContentProposalAdapter(text, new Contents(), this::propose,
                KeyStroke.getInstance(SWT.MOD1, ' '), new char[]{'$'});
        completion.setProposalAcceptanceStyle(ContentProposalAdapter.PROPOSAL_IGNORE);
        completion.setPopupSize(new Point(460, 220));
        completion.addContentProposalListener((IContentProposalListener) this::complete);
        // A live report voids a check that is under way.
        Runnable again = this::check;
        timeline.session().listeners().add(again);
        text.addListener(SWT.Dispose, event -> timeline.session().listeners().remove(again));
    }

    StyledText control() {
        return text;
    }

    private static String wordBefore(String contents, int position) {
        Matcher word = WORD_AT_END.matcher(contents.substring(0, position));
        return word.find() ? word.group() : "";
    }

    private IContentProposal[] propose(String contents, int position) {
        String word = wordBefore(contents, position);
        String part = word.replaceAll("[${]", "").toLowerCase(Locale.ROOT);
        Stream<ContentProposal> series = timeline.facts().series().stream()
                .filter(row -> (row.text("series") + " " + row.text("title")).toLowerCase(Locale.ROOT).contains(part))
                .sorted(Comparator.comparing(row -> !row.text("series").toLowerCase(Locale.ROOT).startsWith(part)))
                .map(row -> new ContentProposal(row.text("reference"), Formats.join(Formats.cell(row, "reference"),
                        Formats.cell(row, "title"), Formats.cell(row, "unit")), null));
        Stream<ContentProposal> functions = Messages.get("chart.functions").lines()
                .filter(line -> !word.startsWith("$") && line.startsWith(part))
                .map(line -> new ContentProposal(line.substring(0, line.indexOf('(') + 1), line, null));
        return (part.isEmpty() ? Stream.concat(series, functions) : Stream.concat(functions, series))
                .toArray(IContentProposal[]::new);
    }

    private void complete(IContentProposal proposal) {
        int length = wordBefore(text.getText(), text.getCaretOffset()).length();
        int start = text.getCaretOffset() - length;
        text.replaceTextRange(start, length, proposal.getContent());
        text.setCaretOffset(start + proposal.getContent().length());
    }

    private void check() {
        String expression = text.getText();
        checker.load(queries -> queries.run(queries.of(View.EXPRESSION).series(List.of(expression))).get(0), row -> {
            text.setStyleRange(null);
            if (!row.flag("is_valid") && !expression.isEmpty()) {
                underline(expression, (int) row.integer("start"), (int) row.integer("length"));
            }
            onCheck.accept(row.flag("is_valid") ? null
                    : Messages.get("chart.mistake", row.integer("start") + 1, Formats.cell(row, "mistake")));
        });
    }

    /** The library counts characters, and SWT their halves. A mistake at the end marks the last one. */
    private void underline(String expression, int start, int length) {
        int count = expression.codePointCount(0, expression.length());
        int first = Math.min(start, count - 1);
        StyleRange style = new StyleRange();
        style.start = expression.offsetByCodePoints(0, first);
        style.length = expression.offsetByCodePoints(0, Math.min(count, first + Math.max(1, length))) - style.start;
        style.underline = true;
        style.underlineStyle = SWT.UNDERLINE_ERROR;
        style.underlineColor = new Palette().hot();
        style.background = new Palette().tint(style.underlineColor, 0.2);
        text.setStyleRange(style);
    }

    /** Lets JFace's completion work on styled text. */
    private final class Contents implements IControlContentAdapter {
        @Override
        public void setControlContents(Control control, String contents, int position) {
            text.setText(contents);
            text.setCaretOffset(position);
        }

        @Override
        public void insertControlContents(Control control, String contents, int position) {
            text.insert(contents);
        }

        @Override
        public String getControlContents(Control control) {
            return text.getText();
        }

        @Override
        public int getCursorPosition(Control control) {
            return text.getCaretOffset();
        }

        @Override
        public Rectangle getInsertionBounds(Control control) {
            return new Rectangle(0, 0, 1, text.getSize().y - 4);
        }

        @Override
        public void setCursorPosition(Control control, int index) {
            text.setCaretOffset(index);
        }
    }
}
