package org.pathline.ui.internal.grid;

import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

import org.eclipse.swt.SWT;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;

/** What a grid shows in one column. Its name is that of the table's column that sorts and exports it. */
public final class Column {
    /** Draws a cell's content. */
    public interface Painter {
        void paint(Cell cell);
    }

    private final String name;
    private final String title;
    private int characters;
    private int stretch;
    private int alignment = SWT.LEFT;
    private boolean isHiddenAtFirst;
    private String help = "";
    private String group = "";
    private Column sorted = this;
    private List<String> exported;
    private Function<Row, String> text;
    private Function<Row, String> tip = row -> "";
    private Painter painter = cell -> cell.text(cell.palette().text());
    private Predicate<Row> isLink = row -> false;

    /** The width is in characters of the grid's font, and never less than the title needs. */
    public Column(String name, String title, int characters) {
        this.name = name;
        this.title = title;
        this.characters = characters;
        this.exported = List.of(name);
        this.text = row -> Formats.cell(row, name);
    }

    /** Shares the spare width with other columns, by weight. */
    public Column stretch(int weight) {
        stretch = weight;
        return this;
    }

    public Column right() {
        alignment = SWT.RIGHT;
        return this;
    }

    public Column left() {
        alignment = SWT.LEFT;
        return this;
    }

    public Column characters(int width) {
        characters = width;
        return this;
    }

    public Column hidden() {
        isHiddenAtFirst = true;
        return this;
    }

    public Column muted() {
        return painter(cell -> cell.text(cell.palette().muted()));
    }

    /** The header's tooltip. */
    public Column help(String value) {
        help = value;
        return this;
    }

    /** The submenu that lists it among the columns. */
    public Column group(String menuTitle) {
        group = menuTitle;
        return this;
    }

    /** For a column whose own cells have no order. */
    public Column sortsAs(Column other) {
        sorted = other;
        return this;
    }

    public Column exports(String... names) {
        exported = List.of(names);
        return this;
    }

    public Column text(Function<Row, String> value) {
        text = value;
        return this;
    }

    public Column tip(Function<Row, String> value) {
        tip = value;
        return this;
    }

    public Column painter(Painter value) {
        painter = value;
        return this;
    }

    /** In these rows, one click on the cell's text activates the row. */
    public Column linkIf(Predicate<Row> value) {
        isLink = value;
        return this;
    }

    public String name() {
        return name;
    }

    public String title() {
        return title;
    }

    public String textOf(Row row) {
        return text.apply(row);
    }

    public String tipOf(Row row) {
        return tip.apply(row);
    }

    boolean isLink(Row row) {
        return isLink.test(row);
    }

    void paint(Cell cell) {
        painter.paint(cell);
    }

    int characters() {
        return characters;
    }

    int stretchWeight() {
        return stretch;
    }

    int alignment() {
        return alignment;
    }

    boolean isHiddenAtFirst() {
        return isHiddenAtFirst;
    }

    String groupTitle() {
        return group;
    }

    String sortName() {
        return sorted.name;
    }

    String helpText() {
        return help;
    }

    List<String> exported() {
        return exported;
    }
}
