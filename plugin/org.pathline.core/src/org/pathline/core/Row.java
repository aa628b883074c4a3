package org.pathline.core;

import org.pathline.core.internal.Texts;

/** One row of a table. Cells are read by the name of their column. */
public final class Row {
    /** An integer cell without a value. A real one is NaN. */
    public static final long NO_VALUE = -1;

    private final Table table;
    private final int index;

    Row(Table table, int index) {
        this.table = table;
        this.index = index;
    }

    public int index() {
        return index;
    }

    public boolean has(String column) {
        return table.columnNames().contains(column);
    }

    public Table.Format format(String column) {
        return table.cells(column).format();
    }

    public long integer(String column) {
        return table.cells(column).integers()[index];
    }

    /** Reads an integer column too. */
    public double real(String column) {
        Table.Cells cells = table.cells(column);
        return cells.format().isReal() ? cells.reals()[index] : cells.integers()[index];
    }

    public boolean flag(String column) {
        return integer(column) == 1;
    }

    public String text(String column) {
        Table.Cells cells = table.cells(column);
        int start = index == 0 ? 0 : cells.textEnds()[index - 1];
        return Texts.decode(cells.texts(), start, cells.textEnds()[index] - start);
    }

    public boolean hasValue(String column) {
        Table.Format format = format(column);
        if (format == Table.Format.TEXT) {
            return !text(column).isEmpty();
        }
        return format.isReal() ? !Double.isNaN(real(column)) : integer(column) != NO_VALUE;
    }

    /** The cell for another program to read: unrounded, and the same in every locale. */
    public String plain(String column) {
        if (!hasValue(column)) {
            return "";
        }
        return switch (format(column)) {
            case TEXT -> text(column);
            case FLAG -> Boolean.toString(flag(column));
            case ADDRESS -> "0x" + Long.toHexString(integer(column));
            case REAL, PERCENT, SECONDS -> Double.toString(real(column));
            default -> Long.toString(integer(column));
        };
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Row row && row.table == table && row.index == index;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(table) * 31 + index;
    }
}
