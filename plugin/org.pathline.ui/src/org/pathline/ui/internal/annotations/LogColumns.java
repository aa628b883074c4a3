package org.pathline.ui.internal.annotations;

import org.eclipse.swt.graphics.Color;
import org.pathline.core.Row;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.grid.Cell;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;

/** The columns of the Log's two grids. */
final class LogColumns {
    private static final int DEEPEST_INDENT = 8;

    private LogColumns() {
    }

    static Column[] log() {
        return new Column[]{
                new Column("time", Messages.get("log.time"), 11).right().text(row -> Annotation.time(row.real("time"))),
                new Column("duration", Messages.get("log.duration"), 10).right().exports("duration", "is_unfinished")
                        .text(row -> new Annotation(row).durationText())
                        .tip(row -> row.flag("is_unfinished") ? Messages.get("log.unfinished") : ""),
                new Column("text", Messages.get("log.message"), 20).stretch(4).exports("kind", "text")
                        .tip(row -> Formats.cell(row, "text")).painter(LogColumns::paintMessage),
                new Column("group", Messages.get("log.group"), 8).stretch(1).muted(),
                new Column("channel", Messages.get("log.channel"), 8).stretch(1).muted(),
                new Column("thread", Messages.get("log.thread"), 14).stretch(1).muted().exports("thread", "tid")
                        .text(row -> new Annotation(row).thread()),
                new Column("process", Messages.get("log.process"), 14).muted().hidden().exports("process", "pid")
                        .text(row -> Formats.cell(row, "process") + " " + Formats.cell(row, "pid"))};
    }

    static Column[] spans() {
        return new Column[]{
                new Column("span", Messages.get("log.name"), 10).stretch(1).help(Messages.get("log.name.help")),
                Columns.count("count", Messages.get("log.count")),
                length("total", Messages.get("log.total")), length("mean", Messages.get("log.mean")),
                length("minimum", Messages.get("log.minimum")), length("maximum", Messages.get("log.maximum"))};
    }

    private static Column length(String name, String title) {
        return new Column(name, title, 8).right()
                .text(row -> row.hasValue(name) ? Annotation.duration(row.real(name)) : "");
    }

    private static void paintMessage(Cell cell) {
        Row row = cell.row();
        Annotation annotation = new Annotation(row);
        cell.append("    ".repeat((int) Math.min(row.integer("depth"), DEEPEST_INDENT)), cell.palette().text());
        if (annotation.is("marker") || annotation.is("image")) {
            cell.icon(annotation.is("marker") ? Icon.LOG_MARKER : Icon.LOG_IMAGE);
        } else {
            cell.swatch(new Color(annotation.color()));
        }
        cell.text(cell.palette().text());
    }
}
