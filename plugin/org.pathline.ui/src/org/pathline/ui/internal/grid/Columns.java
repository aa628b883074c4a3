package org.pathline.ui.internal.grid;

import java.util.function.BooleanSupplier;
import java.util.function.Function;

import org.eclipse.swt.graphics.Color;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;

/** The columns that several views share. */
public final class Columns {
    private Columns() {
    }

    public static Column count(String name, String title) {
        return new Column(name, title, 5).right().painter(cell -> cell.text(
                cell.row().integer(name) == 0 ? cell.palette().muted() : cell.palette().text()));
    }

    /** The share of the cost called {@code cost}, with a bar, and its sampling error in the tooltip. */
    public static Column share(String cost, String title, Function<Palette, Color> color) {
        return percent(cost + "_percent", title, color)
                .tip(row -> Messages.get("column.share.tip", Formats.cost(row, cost)));
    }

    public static Column percent(String name, String title, Function<Palette, Color> color) {
        return new Column(name, title, 12).painter(cell -> cell.bar(Formats.percent(100),
                cell.row().real(name) / 100, color.apply(cell.palette())));
    }

    public static Column selfShare() {
        return share("self", Messages.get("column.selfShare"), Palette::hot)
                .help(Messages.get("column.selfShare.help"));
    }

    public static Column totalShare() {
        return share("total", Messages.get("column.totalShare"), Palette::accent)
                .help(Messages.get("column.totalShare.help"));
    }

    public static Column self() {
        return count("self", Messages.get("column.self")).help(Messages.get("column.self.help"));
    }

    public static Column total() {
        return count("total", Messages.get("column.total")).help(Messages.get("column.total.help"));
    }

    /** What the samples of a cost stand for: time, or events. */
    public static Column weight(String cost, String title, BooleanSupplier isTime) {
        String name = cost + "_weight";
        return new Column(name, title, 8).right().hidden().help(Messages.get("column.weight.help"))
                .text(row -> isTime.getAsBoolean() ? Formats.seconds(row.real(name) / 1e9) : Formats.cell(row, name));
    }

    public static Column function() {
        return function(Messages.get("column.function"));
    }

    public static Column function(String title) {
        return new Column("function", title, 20).stretch(5).tip(row -> Formats.cell(row, "function")).painter(cell -> {
            Row row = cell.row();
            if (row.has("kind") && !row.text("kind").equals("function")) {
                boolean isProcess = row.text("kind").equals("process");
                cell.icon(isProcess ? Icon.PROCESS : Icon.THREAD);
                cell.text(cell.palette().text());
                cell.append("  " + Formats.cell(row, isProcess ? "pid" : "tid"), cell.palette().muted());
                return;
            }
            boolean isInlined = row.has("is_inlined") && row.flag("is_inlined");
            boolean hasNoName = row.text("function").startsWith("[");
            cell.name(hasNoName ? cell.palette().muted() : cell.palette().text(),
                    isInlined ? Messages.get("function.inlined") : "");
        });
    }

    public static Column location() {
        return new Column("file", Messages.get("column.location"), 12).stretch(1).exports("file", "line")
                .painter(cell -> cell.place(cell.palette().muted()))
                .text(row -> Formats.location(row, "file", "line")).tip(row -> Formats.cell(row, "file"));
    }

    public static Column image() {
        return new Column("image", Messages.get("column.image"), 11).stretch(1).muted()
                .tip(row -> Formats.cell(row, "image"));
    }

    /** A function's stack frame. Sizes that are variable or unknown say so. */
    public static Column frame() {
        return new Column("frame_bytes", Messages.get("column.frame"), 6).right().exports("frame_bytes", "frame_kind")
                .help(Messages.get("column.frame.help"))
                .text(row -> switch (row.text("frame_kind")) {
                    case "variable" -> atLeast(row, "frame_bytes");
                    case "unknown" -> "?";
                    default -> Formats.cell(row, "frame_bytes");
                })
                .tip(row -> switch (row.text("frame_kind")) {
                    case "variable" -> Messages.get("frame.variable");
                    case "unknown" -> Messages.get("frame.unknown");
                    case "inlined" -> Messages.get("frame.inlined");
                    default -> "";
                });
    }

    /** The stack in use at a point of a path. */
    public static Column stack(String title) {
        return new Column("stack_bytes", title, 7).right().exports("stack_bytes", "is_stack_exact")
                .help(Messages.get("column.stack.help"))
                .text(row -> row.flag("is_stack_exact") ? Formats.cell(row, "stack_bytes")
                        : atLeast(row, "stack_bytes"));
    }

    public static Column codeSize() {
        return new Column("code_bytes", Messages.get("column.codeSize"), 6).right()
                .help(Messages.get("column.codeSize.help"));
    }

    private static String atLeast(Row row, String column) {
        return row.hasValue(column) ? Messages.get("format.atLeast", Formats.cell(row, column)) : "";
    }
}
