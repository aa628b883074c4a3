package org.pathline.core;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;
import java.util.function.Predicate;

import org.pathline.core.internal.Native;

/** A query's answer, copied out of the library: immutable, and safe to read while painting. */
public final class Table extends AbstractList<Row> implements RandomAccess {
    public static final Table EMPTY = new Table(0, Map.of());

    /** What a column's cells mean, in the order of enum pl_column_format. */
    public enum Format {
        TEXT, COUNT, NUMBER, FLAG, BYTES, ADDRESS, REAL, PERCENT, SECONDS;

        public boolean isReal() {
            return this == REAL || this == PERCENT || this == SECONDS;
        }
    }

    /** The cells of one column. Only the arrays that suit its format are set. */
    record Cells(Format format, long[] integers, double[] reals, byte[] texts, int[] textEnds) {
    }

    private final int rowCount;
    private final Map<String, Cells> columns;

    private Table(int rowCount, Map<String, Cells> columns) {
        this.rowCount = rowCount;
        this.columns = columns;
    }

    /** Sorts a native table if there is an order, copies it and closes it. */
    static Table take(long handle, Order order) throws PathlineException {
        Native library = Native.get();
        try {
            List<String> names = new ArrayList<>();
            for (int column = 0; column < library.countColumns(handle); column++) {
                names.add(Native.decode(library.columnName(handle, column)));
            }
            if (order != null && names.contains(order.column())) {
                library.sortTable(handle, names.indexOf(order.column()), order.descending());
            }
            int rowCount = library.countRows(handle);
            Map<String, Cells> columns = new LinkedHashMap<>();
            for (int column = 0; column < names.size(); column++) {
                columns.put(names.get(column), copy(library, handle, column, rowCount));
            }
            return new Table(rowCount, columns);
        } finally {
            library.close(handle);
        }
    }

    private static Cells copy(Native library, long handle, int column, int rowCount) throws PathlineException {
        Format format = Format.values()[library.columnFormat(handle, column)];
        if (format == Format.TEXT) {
            int[] ends = new int[rowCount];
            return new Cells(format, null, null, library.readTexts(handle, column, ends), ends);
        }
        if (format.isReal()) {
            double[] reals = new double[rowCount];
            library.readReals(handle, column, reals);
            return new Cells(format, null, reals, null, null);
        }
        long[] integers = new long[rowCount];
        library.readIntegers(handle, column, integers);
        return new Cells(format, integers, null, null, null);
    }

    @Override
    public int size() {
        return rowCount;
    }

    @Override
    public Row get(int index) {
        return new Row(this, Objects.checkIndex(index, rowCount));
    }

    public Set<String> columnNames() {
        return Collections.unmodifiableSet(columns.keySet());
    }

    /** The first row that passes the test. */
    public Optional<Row> find(Predicate<Row> test) {
        return stream().filter(test).findFirst();
    }

    Cells cells(String column) {
        Cells cells = columns.get(column);
        if (cells == null) {
            throw new IllegalArgumentException("No column " + column + " among " + columns.keySet());
        }
        return cells;
    }
}
