package org.pathline.ui.internal.panes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;
import org.pathline.ui.internal.source.Hotspot;
import org.pathline.ui.internal.spe.OperationColumns;
import org.pathline.ui.internal.timeline.Span;

/** One tab of the report editor. It loads only while it is in front, and is about one function at a time. */
public abstract class Pane extends Composite {
    private final PaneSite site;
    private final List<Grid> grids = new ArrayList<>();
    private final List<IAction> tools = new ArrayList<>();
    private FunctionRef function;
    private FunctionRef picked;
    private String filter = "";
    private boolean isStale = true;

    /** Rows, and the names of the columns to write. */
    public record Export(List<Row> rows, List<String> columns) {
        static Export of(Table table) {
            return new Export(table, List.copyOf(table.columnNames()));
        }
    }

    protected Pane(Composite parent, PaneSite site) {
        super(parent, SWT.NONE);
        this.site = site;
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(this);
    }

    /** Queries everything again, and then shows {@link #function}. */
    protected abstract void load();

    /** Shows {@link #function}, which has just changed. */
    protected void reveal() {
        load();
    }

    /** Goes to a time, which the pane may not have loaded yet. */
    public void revealTime(Span span) {
        // Most panes have no place for one.
    }

    /** Goes to the chart of a series or an expression, which it adds if there is none. */
    public void revealSeries(String series) {
        // Most panes have no charts.
    }

    /** Whether it keeps the user's place while a live report grows. If not, the report is held while it is in front. */
    public boolean followsGrowth() {
        return false;
    }

    /** The filter has changed. */
    protected void refilter() {
        load();
    }

    /** The hint in the empty filter box. */
    public String filterHint() {
        return Messages.get("pane.filter");
    }

    /** Enter in the filter box. */
    public void acceptFilter() {
        setFocus();
    }

    /** The grid that has the focus, or else the first. */
    public Export export() {
        Grid grid = grids.stream().filter(Grid::isFocusControl).findFirst().orElse(grids.get(0));
        return new Export(grid.rows(), grid.exportedColumns());
    }

    /** The ways to export what the pane draws. */
    public List<Choice> pictures() {
        return List.of();
    }

    public void openSource() {
        FunctionRef target = picked;
        if (target != null) {
            site.sources().open(target, () -> site.navigate(PaneKind.CODE, target));
        }
    }

    /** What a breakpoint would be set on; null if nothing is selected. */
    public Hotspot hotspot() {
        return picked == null ? null : Hotspot.of(session(), picked);
    }

    /** Goes to a line of the function that it has just been given. */
    public void revealLine(String file, int line) {
        // Most panes have no place for one.
    }

    protected Control focusTarget() {
        return grids.get(0);
    }

    /** SWT also calls this while it disposes the pane's children. */
    @Override
    public final boolean setFocus() {
        return !focusTarget().isDisposed() && focusTarget().setFocus();
    }

    /** The figures have changed. They are loaded when the pane is next shown. */
    public final void invalidate() {
        isStale = true;
    }

    /** Null keeps the function that the pane shows. */
    public final void show(FunctionRef wanted) {
        boolean isOther = wanted != null && !wanted.equals(function);
        if (isOther) {
            setFunction(wanted);
            if (!filter.isEmpty() && !contains(wanted.name(), filter)) {
                filter = "";
                isStale = true;
            }
        }
        if (isStale) {
            isStale = false;
            load();
        } else if (isOther) {
            reveal();
        }
    }

    public final String filter() {
        return filter;
    }

    public final void setFilter(String text) {
        if (!text.equals(filter)) {
            filter = text;
            refilter();
        }
    }

    /** What the pane is about; null before anything is selected. */
    public final FunctionRef function() {
        return function;
    }

    /** What commands apply to: the function that was selected last, in any part of the pane. */
    public final FunctionRef picked() {
        return picked;
    }

    /** For the toolbar and the context menu. */
    public final List<IAction> tools() {
        return Collections.unmodifiableList(tools);
    }

    protected final void setFunction(FunctionRef value) {
        function = value;
        picked = value;
    }

    protected final void pick(FunctionRef value) {
        picked = value;
    }

    protected final PaneSite site() {
        return site;
    }

    protected final Session session() {
        return site.session();
    }

    protected final <T extends IAction> T addTool(T action) {
        tools.add(action);
        return action;
    }

    protected final void fillMenu(IMenuManager menu) {
        site.fillMenu(menu);
    }

    /** A grid of functions: selecting a row picks its function, and activating it opens the source. */
    protected final Grid grid(Composite parent, String id, Column... columns) {
        Grid grid = new Grid(parent, id, List.of(columns));
        grid.onSelect(row -> pick(session().functionOf(row)));
        grid.onActivate(row -> openSource());
        grid.onMenu(this::fillMenu);
        OperationColumns.offerTo(grid, session());
        grids.add(grid);
        return grid;
    }

    protected final Loader loader(Grid grid) {
        return session().loader(grid, grid::showError);
    }

    /** Why a list of functions is empty. */
    protected final String nothingFound() {
        return filter.isEmpty() ? Messages.get("pane.noSamples") : Messages.get("pane.noMatch", filter);
    }

    protected static boolean contains(String text, String part) {
        return !part.isEmpty() && text.toLowerCase(Locale.ROOT).contains(part.toLowerCase(Locale.ROOT));
    }

    /** Divides its parent. The orientation is SWT.VERTICAL or HORIZONTAL. */
    protected static SashForm split(Composite parent, int orientation) {
        SashForm form = new SashForm(parent, orientation | SWT.SMOOTH);
        form.setSashWidth(4);
        Palette.paintWith(Palette::line, form);
        form.setLayoutData(new GridData(SWT.FILL, SWT.FILL, true, true));
        return form;
    }

    /** A caption at the top of a new column, which is the caption's parent. */
    protected static Caption section(Composite parent) {
        Composite column = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(column);
        return new Caption(column, true);
    }
}
