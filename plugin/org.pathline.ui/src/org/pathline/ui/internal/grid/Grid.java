package org.pathline.ui.internal.grid;

import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuListener;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.accessibility.ACC;
import org.eclipse.swt.graphics.Font;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.IWorkbenchCommandConstants;
import org.pathline.core.Csv;
import org.pathline.core.Order;
import org.pathline.core.PathlineException;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;

/**
 * A table or tree that paints only its visible rows, so that their number costs nothing. It shows the rows in the
 * order given, and asks its owner to sort them.
 */
public final class Grid extends Surface {
    private final ColumnSet columns;
    private final GridPainter painter = new GridPainter(this);
    private final GridInput input = new GridInput(this);
    private List<Column> ownColumns;
    private Extension extension = (own, shown) -> own;
    private List<Row> rows = List.of();
    private String message = Messages.get("grid.loading");
    private Order order;
    private Order firstOrder;
    private Outline outline;
    private boolean isCode;
    private Rectangle laidOut;
    private int rowHeight = 1;
    private int headerHeight;
    private int top;
    private int cursor = -1;
    private int anchor = -1;
    /** A row to scroll to, once the grid has a size. */
    private int pendingCentre = -1;
    private Runnable onSort;
    private Consumer<Row> onSelect = row -> {};
    private Consumer<Row> onActivate = row -> {};
    private IMenuListener menuFiller = menu -> {};

    /** Changes the columns to suit the rows. */
    public interface Extension {
        List<Column> adapt(List<Column> own, List<Row> rows);

        default void fillHeaderMenu(IMenuManager menu, Grid grid) {
            // Most have nothing to add.
        }
    }

    /** The id keys what is remembered about the columns. */
    public Grid(Composite parent, String id, List<Column> initialColumns) {
        super(parent, SWT.V_SCROLL | SWT.H_SCROLL);
        columns = new ColumnSet(id);
        ownColumns = initialColumns;
        columns.set(initialColumns);
        setData("id", id);
        setLayoutData(new GridData(SWT.FILL, SWT.FILL, true, true));
        input.install();
        onKey(input::key);
        addListener(SWT.Resize, event -> relayout());
        getVerticalBar().addListener(SWT.Selection, event -> scrollTo(getVerticalBar().getSelection()));
        getHorizontalBar().addListener(SWT.Selection, event -> redraw());
        Palette.follow(this, this::relayout);
        Actions.addMenu(this, this::fillMenu);
    }

    /** Uses the fixed-width font, and marks the rows' {@code heat} beside the scroll bar. */
    public void showAsCode() {
        isCode = true;
    }

    public void setOutline(Outline value) {
        outline = value;
    }

    public void setColumns(List<Column> value) {
        ownColumns = value;
        columns.set(extension.adapt(ownColumns, rows));
        relayout();
    }

    public void extend(Extension value) {
        extension = value;
    }

    /** Makes the grid sortable. The owner then shows the rows again, in the new {@link #order}. */
    public void onSort(Order initial, Runnable listener) {
        order = initial;
        firstOrder = initial;
        onSort = listener;
    }

    /** Not called for a selection that the owner makes. */
    public void onSelect(Consumer<Row> listener) {
        onSelect = listener;
    }

    /** For a double click, or Enter. */
    public void onActivate(Consumer<Row> listener) {
        onActivate = listener;
    }

    public void onMenu(IMenuListener filler) {
        menuFiller = filler;
    }

    /** Tints the rows that belong to a selection elsewhere, and those that a search found. */
    public void mark(Predicate<Row> isLinked, Predicate<Row> isMatch) {
        painter.mark(isLinked, isMatch);
        redraw();
    }

    /** Keeps the scroll position and drops the selection. The message shows if there are no rows. */
    public void show(List<Row> newRows, String whenEmpty) {
        rows = newRows;
        columns.set(extension.adapt(ownColumns, rows));
        if (order != null && !rows.isEmpty() && !rows.get(0).has(order.column())) {
            order = firstOrder;
        }
        columns.fitFigures(rows);
        message = whenEmpty;
        cursor = -1;
        anchor = -1;
        pendingCentre = -1;
        relayout();
    }

    public void showError(PathlineException error) {
        show(List.of(), Errors.describe(error));
    }

    public List<Row> rows() {
        return rows;
    }

    public Order order() {
        return order;
    }

    public List<Column> visibleColumns() {
        return columns.visible();
    }

    public Optional<Row> selected() {
        return cursor < 0 ? Optional.empty() : Optional.of(rows.get(cursor));
    }

    public List<Row> selectedRows() {
        return cursor < 0 ? List.of() : rows.subList(Math.min(anchor, cursor), Math.max(anchor, cursor) + 1);
    }

    /** The index of the first row that passes the test, or -1. */
    public int indexOf(Predicate<Row> test) {
        return IntStream.range(0, rows.size()).filter(index -> test.test(rows.get(index))).findFirst().orElse(-1);
    }

    /** Selects a row, or none for -1, and brings it into view. */
    public void select(int index) {
        cursor = index < rows.size() ? index : -1;
        anchor = cursor;
        reveal(cursor);
        redraw();
    }

    /** Selects a row as the user would, so that the owner hears of it. */
    public void choose(int index) {
        select(index);
        selected().ifPresent(onSelect);
    }

    /** Scrolls the row to the middle, unless it is in view. */
    public void reveal(int index) {
        if (index >= 0 && getClientArea().height == 0) {
            pendingCentre = index;
        } else if (index >= 0 && (index < top || index >= top + pageRows())) {
            scrollTo(index - pageRows() / 2);
        }
    }

    public void scrollTo(int index) {
        top = Math.max(0, Math.min(index, rows.size() - pageRows()));
        getVerticalBar().setSelection(top);
        redraw();
    }

    /** Where a cell is, or its header for the row -1. */
    public Rectangle cellBounds(int index, String column) {
        ColumnSet.Span span = columns.spans().stream().filter(each -> each.column().name().equals(column)).findFirst()
                .orElseThrow();
        return new Rectangle(span.x() - left(), index < 0 ? 0 : rowY(index), span.width(),
                index < 0 ? headerHeight : rowHeight);
    }

    /** The workbench's Copy command finds this by its name, and Select All the next. */
    public void copy() {
        StringJoiner text = new StringJoiner("\n");
        for (Row row : selectedRows()) {
            text.add(Csv.line(visibleColumns().stream().map(column -> column.textOf(row)).toList(), '\t'));
        }
        if (cursor >= 0) {
            copyText(text.toString());
        }
    }

    public void selectAll() {
        cursor = rows.isEmpty() ? -1 : 0;
        anchor = rows.size() - 1;
        redraw();
    }

    /** The names of the table's columns behind those on the screen. */
    public List<String> exportedColumns() {
        return visibleColumns().stream().flatMap(column -> column.exported().stream()).distinct().toList();
    }

    @Override
    public String spoken() {
        return selected().map(row -> visibleColumns().stream().map(column -> column.title() + " " + column.textOf(row))
                .collect(Collectors.joining(", "))).orElse(rows.isEmpty() ? message : "");
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        // GTK changes the client area for a scroll bar without a resize event.
        if (!getClientArea().equals(laidOut)) {
            relayout();
        }
        painter.paint(gc, palette, input.hoveredRow());
        if (rows.isEmpty()) {
            Rectangle area = getClientArea();
            Drawing.message(gc, message, palette.muted(),
                    new Rectangle(0, headerHeight, area.width, area.height - headerHeight));
        }
    }

    private void fillMenu(IMenuManager menu) {
        if (input.isMenuOnHeader()) {
            extension.fillHeaderMenu(menu, this);
            columns.fillMenu(menu, this::relayout);
            return;
        }
        menuFiller.menuAboutToShow(menu);
        menu.add(new Separator());
        Action copy = Actions.push(Messages.get("grid.copy"), null, this::copy);
        copy.setActionDefinitionId(IWorkbenchCommandConstants.EDIT_COPY);
        copy.setEnabled(cursor >= 0);
        menu.add(copy);
        if (onSort != null) {
            MenuManager sorting = new MenuManager(Messages.get("grid.sort"));
            visibleColumns().forEach(column -> sorting.add(
                    Actions.push(Formats.withoutMnemonics(column.title()), null, () -> sortBy(column))));
            menu.add(sorting);
        }
        MenuManager choice = new MenuManager(Messages.get("grid.columns"));
        columns.fillMenu(choice, this::relayout);
        menu.add(choice);
    }

    void relayout() {
        Rectangle area = getClientArea();
        laidOut = area;
        headerHeight = columns.visible().isEmpty() ? 1 : lineHeight() + 10;
        rowHeight = measure(font(), gc -> {
            int height = gc.getFontMetrics().getHeight() + (isCode ? 2 : 7);
            columns.layout(gc, painter.marksLeft());
            return height;
        });
        getVerticalBar().setValues(top, 0, Math.max(1, rows.size()), pageRows(), 1, pageRows());
        getHorizontalBar().setValues(left(), 0, Math.max(1, columns.totalWidth()), Math.max(1, area.width), 24,
                Math.max(1, area.width));
        getVerticalBar().setVisible(rows.size() > pageRows());
        getHorizontalBar().setVisible(columns.totalWidth() > area.width);
        scrollTo(top);
        if (pendingCentre >= 0 && area.height > 0) {
            reveal(pendingCentre);
            pendingCentre = -1;
        }
    }

    void sortBy(Column column) {
        if (onSort == null) {
            return;
        }
        String name = column.sortName();
        boolean isText = !rows.isEmpty() && rows.get(0).format(name) == Table.Format.TEXT;
        order = new Order(name, order.column().equals(name) ? !order.descending() : !isText);
        scrollTo(0);
        onSort.run();
    }

    void moveCursor(int index, boolean isExtending) {
        if (rows.isEmpty()) {
            return;
        }
        cursor = Math.max(0, Math.min(index, rows.size() - 1));
        anchor = isExtending && anchor >= 0 ? anchor : cursor;
        scrollTo(Math.max(Math.min(top, cursor), cursor - pageRows() + 1));
        getAccessible().sendEvent(ACC.EVENT_NAME_CHANGED, null);
        onSelect.accept(rows.get(cursor));
    }

    void activate() {
        selected().ifPresent(onActivate);
    }

    void point(String tip, int cursorId) {
        showTip(tip);
        showCursor(cursorId);
    }

    boolean isSelected(int index) {
        return index >= Math.min(anchor, cursor) && index <= Math.max(anchor, cursor);
    }

    Font font() {
        return isCode ? new Palette().codeFont() : JFaceResources.getDefaultFont();
    }

    int widthOf(String text) {
        return measure(font(), gc -> gc.stringExtent(text).x);
    }

    int rowY(int index) {
        return headerHeight + (index - top) * rowHeight;
    }

    /** The index of the row at this height, or -1. */
    int rowAt(int y) {
        int index = top + (y - headerHeight) / rowHeight;
        return y >= headerHeight && index < rows.size() ? index : -1;
    }

    int pageRows() {
        return Math.max(1, (getClientArea().height - headerHeight) / rowHeight);
    }

    int left() {
        return getHorizontalBar().getSelection();
    }

    int top() {
        return top;
    }

    int cursor() {
        return cursor;
    }

    int rowHeight() {
        return rowHeight;
    }

    int headerHeight() {
        return headerHeight;
    }

    boolean isCode() {
        return isCode;
    }

    /** Null for a flat table. */
    Outline outline() {
        return outline;
    }

    ColumnSet columns() {
        return columns;
    }

    GridPainter painter() {
        return painter;
    }
}
