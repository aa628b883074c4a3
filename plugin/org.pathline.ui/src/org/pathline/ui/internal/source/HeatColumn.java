package org.pathline.ui.internal.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import org.eclipse.jface.text.source.AbstractRulerColumn;
import org.eclipse.jface.text.source.CompositeRuler;
import org.eclipse.jface.text.source.IAnnotationModel;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.IPropertyListener;
import org.eclipse.ui.texteditor.ITextEditor;
import org.eclipse.ui.texteditor.rulers.IContributedRulerColumn;
import org.eclipse.ui.texteditor.rulers.RulerColumnDescriptor;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Queries;
import org.pathline.ui.internal.report.Session;

/** A column in a text editor's ruler with each line's share of the active report. Without samples it takes no room. */
public final class HeatColumn extends AbstractRulerColumn implements IContributedRulerColumn {
    private static final int PADDING = 5;

    private final Runnable reload = this::reload;
    private final IPropertyListener onEdit = (source, property) -> reload();
    private RulerColumnDescriptor descriptor;
    private ITextEditor editor;
    private Loader loader;
    /** By line, from 0. */
    private Map<Integer, Row> lines = Map.of();
    private boolean isStale;

    private record Heat(Table lines, boolean isStale) {
    }

    @Override
    public RulerColumnDescriptor getDescriptor() {
        return descriptor;
    }

    @Override
    public void setDescriptor(RulerColumnDescriptor value) {
        descriptor = value;
    }

    @Override
    public ITextEditor getEditor() {
        return editor;
    }

    @Override
    public void setEditor(ITextEditor value) {
        editor = value;
    }

    @Override
    public void columnCreated() {
        setWidth(0);
    }

    @Override
    public void columnRemoved() {
        ActiveReport.listeners().remove(reload);
        editor.removePropertyListener(onEdit);
        if (loader != null) {
            loader.cancel();
        }
    }

    @Override
    public Control createControl(CompositeRuler ruler, Composite parent) {
        Control control = super.createControl(ruler, parent);
        control.setData(HeatColumn.class.getName(), this);
        control.addListener(SWT.MouseMove, event -> control.setToolTipText(tipOf(toDocumentLineNumber(event.y))));
        control.addListener(SWT.Dispose, event -> columnRemoved());
        Palette.follow(control, this::redraw);
        ActiveReport.listeners().add(reload);
        editor.addPropertyListener(onEdit);
        // The editor has its input only once all its controls exist.
        Activator.later(reload);
        return control;
    }

    @Override
    public void setModel(IAnnotationModel model) {
        super.setModel(model);
        Activator.later(reload);
    }

    private void reload() {
        if (getControl() == null || getControl().isDisposed()) {
            return;
        }
        if (loader != null) {
            loader.cancel();
        }
        Optional<Session> session = ActiveReport.get();
        Optional<Path> file = Inputs.pathOf(editor.getEditorInput());
        if (session.isEmpty() || file.isEmpty()) {
            show(new Heat(Table.EMPTY, false));
            return;
        }
        loader = session.get().loader(error -> show(new Heat(Table.EMPTY, false)));
        loader.load(queries -> read(queries, file.get()), this::show);
    }

    private static Heat read(Queries queries, Path file) throws PathlineException {
        Table heat = queries.run(queries.of(View.FILE_LINES).file(file.toString()));
        Optional<Row> known = heat.isEmpty() ? Optional.empty()
                : queries.run(queries.of(View.FILES).file(heat.get(0).text("file"))).stream().findFirst();
        if (known.isEmpty() || isNamesake(file, known.get().text("found"))) {
            return new Heat(Table.EMPTY, false);
        }
        return new Heat(heat, known.get().flag("is_changed") || known.get().flag("is_newer"));
    }

    /** Another project's main.c must not get the heat of the one that was profiled. */
    private static boolean isNamesake(Path file, String found) {
        try {
            return !found.isEmpty() && Files.mismatch(file, Path.of(found)) >= 0;
        } catch (IOException unreadable) {
            return true;
        }
    }

    private void show(Heat heat) {
        setDefaultBackground(getParentRuler().getTextViewer().getTextWidget().getBackground());
        lines = heat.lines().stream().collect(Collectors.toMap(row -> (int) row.integer("line") - 1, row -> row,
                (first, second) -> first));
        isStale = heat.isStale() || editor.isDirty();
        GC gc = new GC(getControl());
        gc.setFont(getFont());
        int width = lines.isEmpty() ? 0 : gc.stringExtent(Formats.percent(100)).x + 2 * PADDING;
        gc.dispose();
        if (width != getWidth()) {
            setWidth(width);
            getParentRuler().relayout();
        }
        redraw();
    }

    /** The share of the line itself; for a line that only calls, that of the call. */
    @Override
    public String computeText(int line) {
        Row row = lines.get(line);
        if (row == null) {
            return "";
        }
        return Formats.percent(row.real(row.integer("self") > 0 ? "self_percent" : "total_percent"));
    }

    private String tipOf(int line) {
        Row row = lines.get(line);
        if (row == null) {
            return null;
        }
        return Messages.get("cost.self", Formats.cost(row, "self")) + "\n"
                + Messages.get("cost.total", Formats.cost(row, "total"))
                + (isStale ? "\n" + Messages.get("heat.stale") : "");
    }

    @Override
    protected void paintLine(GC gc, int modelLine, int widgetLine, int linePixel, int lineHeight) {
        Rectangle box = new Rectangle(0, linePixel, getWidth(), lineHeight);
        Drawing.fill(gc, getParentRuler().getTextViewer().getTextWidget().getBackground(), box);
        Row row = lines.get(modelLine);
        if (row == null) {
            return;
        }
        Palette palette = new Palette();
        boolean isHot = row.integer("self") > 0;
        if (isHot) {
            Drawing.fill(gc, isStale ? palette.line() : palette.heat(row.real("heat")), box);
        }
        box.width -= PADDING;
        Drawing.text(gc, computeText(modelLine), isStale ? palette.muted() : isHot ? palette.text() : palette.accent(),
                box, SWT.RIGHT);
    }
}
