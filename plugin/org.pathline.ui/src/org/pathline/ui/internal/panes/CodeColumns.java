package org.pathline.ui.internal.panes;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.grid.Cell;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;

/** The columns of the Code pane's source and disassembly. */
final class CodeColumns {
    private static final String OTHER_SOURCE = "self_percent:";
    private static final int LANE_WIDTH = 7;
    private static final int MOST_LANES = 10;

    private CodeColumns() {
    }

    /** Without a syntax there is no text, and each line names its function instead. */
    static List<Column> source(Table lines, Syntax syntax) {
        List<Column> columns = costs(lines);
        columns.add(new Column("line", Messages.get("code.line"), 5).right().muted());
        if (syntax == null) {
            columns.add(Columns.function());
        } else {
            columns.add(new Column("text", Messages.get("code.source"), 40).stretch(1).text(Syntax::textOf)
                    .painter(cell -> syntax.scan(cell.row(),
                            piece -> cell.append(piece.text(), piece.color().apply(cell.palette())))));
        }
        return columns;
    }

    /** The arrows that touch the selected row stand out. */
    static List<Column> instructions(Table code, Supplier<Optional<Row>> selected) {
        List<Row> jumps = code.stream().filter(row -> row.hasValue("target_row")).toList();
        long lanes = Math.min(MOST_LANES, jumps.stream().mapToLong(row -> row.integer("lane") + 1).max().orElse(0));
        List<Column> columns = costs(code);
        columns.add(new Column("address", Messages.get("code.address"),
                code.stream().mapToInt(row -> Formats.cell(row, "address").length()).max().orElse(0))
                .right().muted()
                .tip(row -> Formats.cell(row, "symbol") + " + 0x" + Long.toHexString(row.integer("offset"))));
        columns.add(new Column("bytes", Messages.get("code.bytes"), 20).muted().hidden());
        columns.add(new Column("target", Messages.get("code.jumps"), (int) lanes).text(row -> "")
                .painter(cell -> paintJumps(cell, jumps, selected.get().map(Row::index).orElse(-1))));
        columns.add(new Column("mnemonic", Messages.get("code.disassembly"), 38).stretch(3)
                .exports("mnemonic", "operands", "target_name")
                .text(row -> (mnemonic(row) + Formats.cell(row, "operands") + "  " + Formats.cell(row, "target_name"))
                        .strip())
                .linkIf(row -> row.integer("target_id") > 0).painter(CodeColumns::paintInstruction)
                .tip(row -> row.integer("target_id") > 0 ? Messages.get("code.follow", Formats.cell(row, "target_name"))
                        : ""));
        columns.add(new Column("function", Messages.get("code.function"), 16).stretch(1)
                .tip(row -> Formats.cell(row, "function"))
                .text(row -> row.text("symbol").startsWith(row.text("function")) ? "" : Formats.cell(row, "function"))
                .painter(cell -> cell.name(cell.palette().muted(), "")));
        columns.add(Columns.location().stretch(0).characters(18));
        return columns;
    }

    private static List<Column> costs(Table table) {
        List<Column> columns = new ArrayList<>();
        columns.add(share("self", "self_percent", Messages.get("column.selfShare")).tip(row -> tipOf(row, "self"))
                .painter(cell -> {
                    if (cell.row().integer("self") > 0) {
                        Drawing.fill(cell.gc(), cell.palette().heat(cell.row().real("heat")), cell.bounds());
                    }
                    cell.text(cell.palette().text());
                }));
        columns.add(Columns.self().characters(5).text(row -> row.integer("self") > 0 ? Formats.cell(row, "self") : ""));
        columns.add(share("total", "total_percent", Messages.get("column.totalShare")).tip(row -> tipOf(row, "total"))
                .help(Messages.get("code.total.help")).painter(cell -> cell.text(
                        cell.row().integer("total") > cell.row().integer("self") ? cell.palette().accent()
                                : cell.palette().muted())));
        for (String name : table.columnNames()) {
            if (name.startsWith(OTHER_SOURCE)) {
                String source = name.substring(OTHER_SOURCE.length());
                columns.add(share("self:" + source, name, Formats.printable(source))
                        .help(Messages.get("code.other.help", source))
                        .tip(row -> Messages.get("format.samples", Formats.cell(row, "self:" + source))));
            }
        }
        return columns;
    }

    private static Column share(String count, String percent, String title) {
        return new Column(percent, title, 6).right()
                .text(row -> row.integer(count) > 0 ? Formats.finePercent(row.real(percent)) : "");
    }

    private static String tipOf(Row row, String cost) {
        return row.integer(cost) > 0 ? Messages.get("column.share.tip", Formats.cost(row, cost)) : "";
    }

    private static String mnemonic(Row row) {
        return String.format("%-9s ", Formats.cell(row, "mnemonic"));
    }

    private static void paintInstruction(Cell cell) {
        Row row = cell.row();
        Palette palette = cell.palette();
        boolean isCode = !List.of("data", "unknown").contains(row.text("kind"));
        cell.append(mnemonic(row),
                !isCode ? palette.comment() : row.text("kind").equals("plain") ? palette.text() : palette.keyword());
        cell.append(Formats.cell(row, "operands") + "  ", isCode ? palette.text() : palette.comment());
        if (row.integer("target_id") > 0) {
            cell.link(Formats.cell(row, "target_name"));
        } else {
            cell.append(Formats.cell(row, "target_name"), palette.muted());
        }
        if (row.integer("offset") == 0) {
            cell.append("  // " + Formats.cell(row, "symbol"), palette.comment());
            Drawing.fill(cell.gc(), palette.line(), new Rectangle(0, cell.bounds().y, Short.MAX_VALUE, 1));
        }
    }

    /** Draws the pieces of the arrows that start in, end in or pass this row. */
    private static void paintJumps(Cell cell, List<Row> jumps, int selected) {
        GC gc = cell.gc();
        Rectangle box = cell.bounds();
        int here = cell.row().index();
        int right = box.x + box.width - 2;
        int middle = box.y + box.height / 2;
        for (Row jump : jumps) {
            int from = jump.index();
            int to = (int) jump.integer("target_row");
            if (here < Math.min(from, to) || here > Math.max(from, to)) {
                continue;
            }
            boolean isCurrent = selected == from || selected == to;
            int x = (int) Math.max(box.x + 2, right - 10 - jump.integer("lane") * LANE_WIDTH);
            Color color = isCurrent ? cell.palette().accent() : cell.palette().tint(cell.palette().text(), 0.34);
            int weight = isCurrent ? 2 : 1;
            int top = here == Math.min(from, to) ? middle : box.y;
            int bottom = here == Math.max(from, to) ? middle + weight : box.y + box.height;
            Drawing.fill(gc, color, new Rectangle(x, top, weight, bottom - top));
            if (here == from || here == to) {
                Drawing.fill(gc, color, new Rectangle(x, middle, right - x - 1, weight));
            }
            if (here == to) {
                gc.fillPolygon(new int[]{right + 1, middle + 1, right - 5, middle - 3, right - 5, middle + 4});
            }
        }
    }
}
