package org.pathline.ui.internal.source;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import org.eclipse.jface.text.ITextListener;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.source.AbstractRulerColumn;
import org.eclipse.jface.text.source.CompositeRuler;
import org.eclipse.jface.text.source.IAnnotationModel;
import org.eclipse.jface.util.IPropertyChangeListener;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.IPropertyListener;
import org.eclipse.ui.texteditor.ITextEditor;
import org.eclipse.ui.texteditor.rulers.IContributedRulerColumn;
import org.eclipse.ui.texteditor.rulers.RulerColumnDescriptor;
import org.pathline.core.Row;
import org.pathline.ui.internal.Activator;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Inputs;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;

/** A column in a text editor's ruler with each line's share of the active report. Without samples it takes no room. */
public final class HeatColumn extends AbstractRulerColumn implements IContributedRulerColumn {
    private static final int PADDING = 5;
    private static final int HATCH_WIDTH = 4;
    private static final String WIDEST_DIFFERENCE = "+0000 ms";
    private static final Map<ITextEditor, HeatColumn> COLUMNS = new HashMap<>();

    private final Runnable reload = this::reload;
    private final IPropertyChangeListener onPreference = event -> Activator.later(reload);
    private final IPropertyListener onInput = (source, property) -> {
        if (property == IEditorPart.PROP_INPUT) {
            reload();
        }
    };
    private final ITextListener onText = event -> {
        if (event.getDocumentEvent() != null) {
            follow();
        }
    };
    private final HeatMarks marks = new HeatMarks();
    private RulerColumnDescriptor descriptor;
    private ITextEditor editor;
    private ITextViewer viewer;
    private Loader loader;
    /** What is still to be read from the report, or null. */
    private Loader.Work<FileHeat> reading;
    private FileHeat heat = FileHeat.NONE;

    /** It has no rows if the editor shows none. */
    public static FileHeat heatOf(ITextEditor editor) {
        return COLUMNS.containsKey(editor) ? COLUMNS.get(editor).heat : FileHeat.NONE;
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
        if (!COLUMNS.remove(editor, this)) {
            return;
        }
        ActiveReport.listeners().remove(reload);
        HeatPreferences.STORE.removePropertyChangeListener(onPreference);
        editor.removePropertyListener(onInput);
        viewer.removeTextListener(onText);
        marks.clear();
        cancel();
    }

    @Override
    public Control createControl(CompositeRuler ruler, Composite parent) {
        Control control = super.createControl(ruler, parent);
        control.setData(HeatColumn.class.getName(), this);
        control.addListener(SWT.MouseMove, event -> {
            String tip = heat.describe(toDocumentLineNumber(event.y) + 1);
            control.setToolTipText(tip.isEmpty() ? null : Formats.withoutMnemonics(tip));
        });
        control.addListener(SWT.Dispose, event -> columnRemoved());
        Palette.follow(control, this::redraw);
        COLUMNS.put(editor, this);
        ActiveReport.listeners().add(reload);
        HeatPreferences.STORE.addPropertyChangeListener(onPreference);
        editor.addPropertyListener(onInput);
        viewer = ruler.getTextViewer();
        viewer.addTextListener(onText);
        // The editor has its input only once all its controls exist.
        Activator.later(reload);
        return control;
    }

    @Override
    public void setModel(IAnnotationModel model) {
        super.setModel(model);
        Activator.later(reload);
    }

    private void cancel() {
        if (loader != null) {
            loader.cancel();
            loader = null;
        }
    }

    private void reload() {
        if (COLUMNS.get(editor) != this) {
            return;
        }
        cancel();
        Optional<Session> session = ActiveReport.get().filter(any -> HeatPreferences.isShown());
        Optional<Path> file = Inputs.pathOf(editor.getEditorInput());
        if (session.isEmpty() || file.isEmpty() || viewer.getDocument() == null) {
            show(FileHeat.NONE);
            return;
        }
        loader = session.get().loader(error -> show(FileHeat.NONE));
        reading = FileHeat.reading(file.get(), ActiveReport.differences());
        follow();
    }

    /** Moves the figures to where their lines are now. */
    private void follow() {
        if (loader == null || viewer.getDocument() == null || reading == null && heat == FileHeat.NONE) {
            return;
        }
        FileHeat known = heat;
        Loader.Work<FileHeat> figures = reading != null ? reading : queries -> known;
        String text = viewer.getDocument().get();
        loader.load(queries -> figures.run(queries).placedIn(text), this::show);
    }

    private void show(FileHeat value) {
        heat = value;
        reading = null;
        setDefaultBackground(viewer.getTextWidget().getBackground());
        GC gc = new GC(getControl());
        gc.setFont(getFont());
        String widest = heat.isComparison() ? WIDEST_DIFFERENCE : Formats.percent(100);
        int width = heat.rows().isEmpty() ? 0 : gc.stringExtent(widest).x + 2 * PADDING;
        gc.dispose();
        if (width != getWidth()) {
            setWidth(width);
            getParentRuler().relayout();
        }
        marks.show(heat, viewer.getDocument(), getModel());
        redraw();
    }

    @Override
    public String computeText(int line) {
        Row row = heat.rows().get(line + 1);
        return row == null ? "" : heat.label(row);
    }

    @Override
    protected void paintLine(GC gc, int modelLine, int widgetLine, int linePixel, int lineHeight) {
        Palette palette = new Palette();
        Rectangle box = new Rectangle(0, linePixel, getWidth(), lineHeight);
        Drawing.fill(gc, viewer.getTextWidget().getBackground(), box);
        Row row = heat.rows().get(modelLine + 1);
        if (row != null) {
            paintFigure(gc, palette, row, box);
        }
        if (heat.isStale()) {
            gc.setForeground(palette.muted());
            for (int y = linePixel + Math.floorMod(-linePixel, HATCH_WIDTH + 1); y < linePixel + lineHeight; y +=
                    HATCH_WIDTH + 1) {
                gc.drawLine(0, y, HATCH_WIDTH - 1, y - HATCH_WIDTH + 1);
            }
        }
    }

    private void paintFigure(GC gc, Palette palette, Row row, Rectangle box) {
        double level = heat.isCall(row) ? 0 : row.real("heat");
        boolean isDoubtful = heat.isDoubtful(row);
        Color color = level != 0 ? palette.text() : heat.isComparison() ? palette.muted() : palette.accent();
        if (level != 0) {
            Drawing.fill(gc, isDoubtful ? palette.line() : background(palette, level), box);
        }
        Rectangle room = new Rectangle(0, box.y, box.width - PADDING, box.height);
        gc.setFont(getFont());
        int width = Drawing.text(gc, heat.label(row), isDoubtful ? palette.muted() : color, room, SWT.RIGHT);
        if (isDoubtful) {
            Drawing.fill(gc, palette.muted(), new Rectangle(room.width - width, box.y + box.height / 2, width, 1));
        }
    }

    private Color background(Palette palette, double level) {
        return heat.isComparison()
                ? palette.tint(level > 0 ? palette.hot() : palette.accent(), 0.15 + 0.45 * Math.abs(level))
                : palette.heat(level);
    }
}
