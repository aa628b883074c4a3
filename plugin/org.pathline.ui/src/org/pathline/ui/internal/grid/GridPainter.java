package org.pathline.ui.internal.grid;

import java.util.Collections;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Palette;

/** Draws a grid's header and its visible rows. */
final class GridPainter {
    private static final int MARKS_WIDTH = 10;
    private static final int OVERLAY_BAR_WIDTH = 12;
    private static final int INDENT = 14;
    private static final int EXPANDER_WIDTH = 18;
    /** What a deep tree must leave for its names. */
    private static final int NAME_ROOM = 220;

    private final Grid grid;
    private Predicate<Row> isLinked = row -> false;
    private Predicate<Row> isMatch = row -> false;

    GridPainter(Grid grid) {
        this.grid = grid;
    }

    void mark(Predicate<Row> linked, Predicate<Row> match) {
        isLinked = linked;
        isMatch = match;
    }

    void paint(GC gc, Palette palette, int hovered) {
        Rectangle area = grid.getClientArea();
        Drawing.fill(gc, palette.surface(), area);
        gc.setFont(grid.font());
        for (int index = grid.top(); index < endOfPage(); index++) {
            Rectangle band = new Rectangle(0, grid.rowY(index), area.width, grid.rowHeight());
            Drawing.fill(gc, background(palette, index, hovered), band);
            paintRow(gc, palette, index);
        }
        if (grid.isCode()) {
            paintMarks(gc, palette, area);
        }
        paintHeader(gc, palette, area);
    }

    private int endOfPage() {
        return Math.min(grid.rows().size(), grid.top() + grid.pageRows() + 1);
    }

    private Color background(Palette palette, int index, int hovered) {
        Row row = grid.rows().get(index);
        if (grid.isSelected(index)) {
            return palette.tint(palette.accent(), grid.isFocusControl() ? 0.25 : 0.16);
        }
        if (isMatch.test(row)) {
            return palette.tint(palette.match(), 0.2);
        }
        if (isLinked.test(row)) {
            return palette.tint(palette.accent(), 0.13);
        }
        return palette.tint(palette.text(), index == hovered ? 0.06 : index % 2 == 1 && !grid.isCode() ? 0.022 : 0);
    }

    private void paintRow(GC gc, Palette palette, int index) {
        Row row = grid.rows().get(index);
        Outline outline = grid.outline();
        for (ColumnSet.Span span : grid.columns().spans()) {
            Rectangle bounds = new Rectangle(span.x() - grid.left(), grid.rowY(index), span.width(), grid.rowHeight());
            if (!bounds.intersects(grid.getClientArea())) {
                continue;
            }
            Cell cell = new Cell(gc, palette, span.column(), row, bounds);
            if (outline != null && span.equals(treeSpan())) {
                Rectangle expander = expanderBounds(index);
                cell.take(expander.x + expander.width - bounds.x - Cell.PADDING);
                if (outline.hasChildren(row)) {
                    Drawing.chevron(gc, palette.muted(), expander.x + 6, bounds.y + bounds.height / 2,
                            outline.isExpanded(row) ? SWT.DOWN : SWT.RIGHT);
                }
            }
            span.column().paint(cell);
        }
    }

    private ColumnSet.Span treeSpan() {
        return Collections.max(grid.columns().spans(), Comparator.comparingInt(span -> span.column().stretchWeight()));
    }

    /** Where a page of a deep tree does not fit, it loses its common indent, and then takes smaller steps. */
    Rectangle expanderBounds(int index) {
        Outline outline = grid.outline();
        IntSummaryStatistics depths = IntStream.range(grid.top(), endOfPage())
                .map(each -> outline.depth(grid.rows().get(each))).summaryStatistics();
        ColumnSet.Span span = treeSpan();
        int room = Math.max(span.width() / 4, span.width() - NAME_ROOM);
        int skipped = depths.getMax() * INDENT > room ? depths.getMin() : 0;
        double step = Math.min(INDENT, (double) room / Math.max(1, depths.getMax() - skipped));
        int indent = (int) ((outline.depth(grid.rows().get(index)) - skipped) * step);
        return new Rectangle(span.x() - grid.left() + Cell.PADDING + indent, grid.rowY(index), EXPANDER_WIDTH,
                grid.rowHeight());
    }

    /** A map of the whole: where the hot rows are, and the linked ones that are out of view. */
    private void paintMarks(GC gc, Palette palette, Rectangle area) {
        List<Row> rows = grid.rows();
        int x = marksLeft();
        Drawing.fill(gc, palette.band(), new Rectangle(x, 0, area.width - x, area.height));
        for (Row row : rows) {
            int y = grid.headerHeight() + (int) (row.index() * markStep());
            int height = Math.max(2, (int) Math.ceil(markStep()));
            if (row.real("heat") > 0) {
                int width = 3 + (int) Math.round(Math.sqrt(row.real("heat")) * (MARKS_WIDTH - 3));
                Color color = Palette.blend(palette.warm(), palette.hot(), Math.sqrt(row.real("heat")));
                Drawing.fill(gc, color, new Rectangle(x + MARKS_WIDTH - width, y, width, height));
            }
            if (isLinked.test(row) || grid.isSelected(row.index())) {
                Drawing.fill(gc, palette.accent(), new Rectangle(x, y, 2, height));
            }
        }
    }

    /** Where the columns end and the map begins. It keeps clear of a scroll bar that floats above the rows. */
    int marksLeft() {
        int reserved = MARKS_WIDTH + (grid.getScrollbarsMode() == SWT.SCROLLBAR_OVERLAY ? OVERLAY_BAR_WIDTH : 0);
        return grid.getClientArea().width - (grid.isCode() ? reserved : 0);
    }

    /** The height that one row has in the map. */
    double markStep() {
        double height = grid.getClientArea().height - grid.headerHeight();
        return Math.min(grid.rowHeight(), height / Math.max(1, grid.rows().size()));
    }

    private void paintHeader(GC gc, Palette palette, Rectangle area) {
        int height = grid.headerHeight();
        gc.setFont(JFaceResources.getDefaultFont());
        Drawing.fill(gc, palette.band(), new Rectangle(0, 0, area.width, height));
        Drawing.fill(gc, palette.line(), new Rectangle(0, 0, area.width, 1));
        Drawing.fill(gc, palette.line(), new Rectangle(0, height - 1, area.width, 1));
        for (ColumnSet.Span span : grid.columns().spans()) {
            Column column = span.column();
            int x = span.x() - grid.left();
            boolean isSorted = grid.order() != null && grid.order().column().equals(column.name());
            Rectangle box = new Rectangle(x + Cell.PADDING, 0, span.width() - 2 * Cell.PADDING, height);
            int width = Drawing.text(gc, column.title(), isSorted ? palette.text() : palette.muted(), box,
                    column.alignment());
            if (isSorted) {
                int markX = column.alignment() == SWT.RIGHT ? box.x + box.width - width - 9 : box.x + width + 9;
                Drawing.chevron(gc, palette.accent(), markX, height / 2, grid.order().descending() ? SWT.DOWN : SWT.UP);
            }
            Drawing.fill(gc, palette.line(), new Rectangle(x + span.width() - 1, 6, 1, height - 12));
        }
    }
}
