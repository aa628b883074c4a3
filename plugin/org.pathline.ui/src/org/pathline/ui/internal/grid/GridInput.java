package org.pathline.ui.internal.grid;

import java.util.Optional;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Row;

/** Turns the mouse and the keyboard into a grid's operations. */
final class GridInput {
    private static final int GRIP = 4;
    private static final int SIDEWAYS_STEP = 48;
    private static final int TAG_ROOM = 90;

    private final Grid grid;
    private int hoveredRow = -1;
    private ColumnSet.Span resized;
    private boolean isMenuOnHeader;

    GridInput(Grid grid) {
        this.grid = grid;
    }

    void install() {
        grid.addListener(SWT.MouseDown, this::press);
        grid.addListener(SWT.MouseUp, event -> resized = null);
        grid.addListener(SWT.MouseMove, this::move);
        grid.addListener(SWT.MouseExit, event -> hover(-1));
        grid.addListener(SWT.MouseDoubleClick, event -> {
            if (event.button == 1 && grid.rowAt(event.y) >= 0 && !isOnExpander(event) && !isOnLink(event)) {
                grid.activate();
            }
        });
        grid.addListener(SWT.MenuDetect, event -> {
            isMenuOnHeader = event.detail == SWT.MENU_MOUSE && grid.toControl(event.x, event.y).y < grid.headerHeight();
            if (event.detail == SWT.MENU_KEYBOARD && grid.cursor() >= 0) {
                Point below = grid.toDisplay(grid.getClientArea().width / 3, grid.rowY(grid.cursor() + 1));
                event.x = below.x;
                event.y = below.y;
            }
        });
    }

    int hoveredRow() {
        return hoveredRow;
    }

    boolean isMenuOnHeader() {
        return isMenuOnHeader;
    }

    private void press(Event event) {
        grid.setFocus();
        int index = grid.rowAt(event.y);
        if (event.y < grid.headerHeight()) {
            pressHeader(event);
        } else if (event.x >= grid.painter().marksLeft()) {
            grid.reveal((int) ((event.y - grid.headerHeight()) / grid.painter().markStep()));
        } else if (index >= 0 && event.button == 1) {
            boolean isExpander = isOnExpander(event);
            boolean isLink = isOnLink(event);
            Row row = grid.rows().get(index);
            grid.moveCursor(index, (event.stateMask & SWT.SHIFT) != 0);
            if (isExpander) {
                grid.outline().setExpanded(row, !grid.outline().isExpanded(row));
            } else if (isLink && event.count == 1) {
                grid.activate();
            }
        } else if (index >= 0 && !grid.isSelected(index)) {
            grid.moveCursor(index, false);
        }
    }

    private void pressHeader(Event event) {
        if (event.button != 1) {
            return;
        }
        resized = gripAt(event.x).orElse(null);
        if (resized == null) {
            spanAt(event).ifPresent(span -> grid.sortBy(span.column()));
        }
    }

    private void move(Event event) {
        if (resized != null) {
            grid.columns().resize(resized.column(), event.x + grid.left() - resized.x());
            grid.relayout();
            return;
        }
        int index = grid.rowAt(event.y);
        hover(index);
        Optional<Column> column = spanAt(event).map(ColumnSet.Span::column);
        if (event.y < grid.headerHeight()) {
            grid.point(column.map(Column::helpText).orElse(""),
                    gripAt(event.x).isPresent() ? SWT.CURSOR_SIZEWE : SWT.CURSOR_ARROW);
        } else {
            grid.point(index < 0 ? "" : spanAt(event).map(span -> tipOf(span, index)).orElse(""),
                    isOnLink(event) ? SWT.CURSOR_HAND : SWT.CURSOR_ARROW);
        }
    }

    /** A tooltip that only repeats a cell is for when the cell may be cut. */
    private String tipOf(ColumnSet.Span span, int index) {
        Row row = grid.rows().get(index);
        String tip = span.column().tipOf(row);
        int left = grid.outline() == null ? span.x() : Math.max(span.x(), grid.painter().expanderBounds(index).x);
        return tip.equals(span.column().textOf(row)) && grid.widthOf(tip) < span.end() - left - TAG_ROOM ? "" : tip;
    }

    private void hover(int index) {
        if (index != hoveredRow) {
            hoveredRow = index;
            grid.redraw();
        }
    }

    private Optional<ColumnSet.Span> spanAt(Event event) {
        return grid.columns().at(event.x + grid.left());
    }

    private Optional<ColumnSet.Span> gripAt(int x) {
        return grid.columns().spans().stream().filter(span -> Math.abs(span.end() - grid.left() - x) <= GRIP)
                .findFirst();
    }

    private boolean isOnExpander(Event event) {
        int index = grid.rowAt(event.y);
        return index >= 0 && grid.outline() != null && grid.outline().hasChildren(grid.rows().get(index))
                && grid.painter().expanderBounds(index).contains(event.x, event.y);
    }

    private boolean isOnLink(Event event) {
        int index = grid.rowAt(event.y);
        return index >= 0 && spanAt(event).filter(span -> span.column().isLink(grid.rows().get(index))).isPresent();
    }

    boolean key(Event key) {
        if ((key.stateMask & SWT.ALT) != 0) {
            return false;
        }
        boolean isExtending = (key.stateMask & SWT.SHIFT) != 0;
        switch (key.keyCode) {
            case SWT.ARROW_UP -> grid.moveCursor(grid.cursor() - 1, isExtending);
            case SWT.ARROW_DOWN -> grid.moveCursor(grid.cursor() + 1, isExtending);
            case SWT.PAGE_UP -> grid.moveCursor(grid.cursor() - grid.pageRows(), isExtending);
            case SWT.PAGE_DOWN -> grid.moveCursor(grid.cursor() + grid.pageRows(), isExtending);
            case SWT.HOME -> grid.moveCursor(0, isExtending);
            case SWT.END -> grid.moveCursor(grid.rows().size() - 1, isExtending);
            case SWT.ARROW_LEFT -> sideways(-1, isExtending);
            case SWT.ARROW_RIGHT -> sideways(1, isExtending);
            case SWT.CR, SWT.KEYPAD_CR -> grid.activate();
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Walks a tree; scrolls a table, or a tree with Shift. */
    private void sideways(int direction, boolean isShifted) {
        Outline outline = grid.outline();
        if (outline == null || isShifted || grid.cursor() < 0) {
            grid.getHorizontalBar().setSelection(Math.max(0, grid.left() + direction * SIDEWAYS_STEP));
            grid.redraw();
            return;
        }
        Row row = grid.rows().get(grid.cursor());
        if (outline.hasChildren(row) && outline.isExpanded(row) != direction > 0) {
            outline.setExpanded(row, direction > 0);
        } else if (direction > 0) {
            grid.moveCursor(grid.cursor() + 1, false);
        } else {
            int parent = grid.cursor();
            while (parent > 0 && outline.depth(grid.rows().get(parent)) >= outline.depth(row)) {
                parent--;
            }
            grid.moveCursor(parent, false);
        }
    }
}
