package org.pathline.ui.internal.editor;

import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.ArrayContentProvider;
import org.eclipse.jface.viewers.CheckboxTableViewer;
import org.eclipse.jface.viewers.LabelProvider;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Text;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.ui.internal.Fields;
import org.pathline.ui.internal.FormDialog;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.annotations.SpanFields;
import org.pathline.ui.internal.report.Session;

/** Chooses the threads, cores and stretch of time that every pane shows. */
final class SelectionDialog extends FormDialog {
    private static final int RESET_ID = IDialogConstants.CLIENT_ID;

    private final Session session;
    private final Table threadRows;
    private final Table coreRows;
    private final Table spanRows;
    private final double duration;
    private CheckboxTableViewer threads;
    private CheckboxTableViewer cores;
    private Text from;
    private Text to;
    private SpanFields spans;

    SelectionDialog(Shell parent, Session session, Table threads, Table cores, Table spans, double duration) {
        super(parent, Messages.get("selection.title"), Messages.get("selection.message"));
        this.session = session;
        this.threadRows = threads;
        this.coreRows = cores;
        this.spanRows = spans;
        this.duration = duration;
    }

    @Override
    protected void createForm(Composite form) {
        Selection selection = session.selection();
        threads = list(form, Messages.get("selection.threads"), threadRows, 200,
                row -> Formats.cell(row, "thread") + " " + Formats.cell(row, "tid") + Formats.DOT
                        + Formats.cell(row, "process"),
                row -> selection.threads().contains((int) row.integer("tid"))
                        || selection.processes().contains((int) row.integer("pid")));
        cores = list(form, Messages.get("selection.cores"), coreRows, 80,
                row -> Messages.get("scope.core", Formats.cell(row, "cpu")),
                row -> selection.cores().contains((int) row.integer("cpu")));
        from = field(form, Messages.get("selection.from"), formatTime(Duration.ofNanos(selection.fromNs())),
                Messages.get("selection.from.hint"));
        to = field(form, Messages.get("selection.to"), formatTime(Duration.ofNanos(selection.toNs())),
                Messages.get("selection.to.hint", Formats.seconds(duration)));
        if (!spanRows.isEmpty()) {
            spans = new SpanFields(new Fields(form, this::check), spanRows, selection.spans());
        }
    }

    private CheckboxTableViewer list(Composite form, String label, Table rows, int height, Function<Row, String> name,
            Predicate<Row> isTicked) {
        topLabel(form, label);
        CheckboxTableViewer list = CheckboxTableViewer.newCheckList(form, SWT.BORDER);
        GridDataFactory.fillDefaults().grab(true, true).span(2, 1).hint(SWT.DEFAULT, height).applyTo(list.getControl());
        list.setContentProvider(ArrayContentProvider.getInstance());
        list.setLabelProvider(LabelProvider.createTextProvider(
                row -> Formats.join(name.apply((Row) row), Formats.cell((Row) row, "samples_percent"))));
        list.setInput(rows.toArray());
        list.setCheckedElements(rows.stream().filter(isTicked).toArray());
        return list;
    }

    @Override
    protected void createButtonsForButtonBar(Composite parent) {
        createButton(parent, RESET_ID, Messages.get("selection.reset"), false);
        super.createButtonsForButtonBar(parent);
    }

    @Override
    protected String problem() {
        if (spans != null && spans.problem() != null) {
            return spans.problem();
        }
        Optional<Duration> start = parseTime(from.getText());
        Optional<Duration> end = parseTime(to.getText());
        if (start.isEmpty() || end.isEmpty()) {
            return Messages.get("dialog.badTime");
        }
        return !end.get().isZero() && end.get().compareTo(start.get()) <= 0 ? Messages.get("selection.backwards")
                : null;
    }

    @Override
    protected void buttonPressed(int id) {
        if (id == RESET_ID) {
            session.select(session.selection().widened());
            close();
            return;
        }
        if (id == IDialogConstants.OK_ID) {
            session.select(session.selection().withThreads(ticked(threads, "tid")).withCores(ticked(cores, "cpu"))
                    .withSpans(spans == null ? null : spans.spans())
                    .withRange(parseTime(from.getText()).orElseThrow().toNanos(),
                            parseTime(to.getText()).orElseThrow().toNanos()));
        }
        super.buttonPressed(id);
    }

    private static int[] ticked(CheckboxTableViewer list, String column) {
        return Arrays.stream(list.getCheckedElements()).mapToInt(row -> (int) ((Row) row).integer(column)).distinct()
                .toArray();
    }
}
