package org.pathline.ui.internal.source;

import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;

import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.spe.Measure;

/** The active report's figures for the lines of an editor, at the places where those lines are now. */
public final class FileHeat {
    static final FileHeat NONE = new FileHeat(null, Table.EMPTY, "", null, LineMap.SAME);
    private static final String OTHER_SOURCE = "self:";
    private static final double SLIGHT_PERCENT = 0.5;

    private final ProfiledFile file;
    private final Table table;
    private final String dataSource;
    private final LineDifferences differences;
    private final LineMap map;
    /** By the editor's line, from 1. */
    private final NavigableMap<Integer, Row> rows = new TreeMap<>();

    private FileHeat(ProfiledFile file, Table table, String dataSource, LineDifferences differences, LineMap map) {
        this.file = file;
        this.table = table;
        this.dataSource = dataSource;
        this.differences = differences;
        this.map = map;
        table.forEach(row -> rows.putIfAbsent(map.place((int) row.integer("line")), row));
        rows.headMap(0, true).clear();
    }

    /** With {@code differences}, it reads those in place of the costs. The lines are as they were profiled. */
    static Loader.Work<FileHeat> reading(Path path, LineDifferences differences) {
        Loader.Work<Table> lines = differences != null ? differences.linesOf(path.toString())
                : queries -> queries
                        .run(queries.of(View.FILE_LINES).file(path.toString()).flag(Query.Flag.ALL_SOURCES, true));
        return queries -> {
            Table table = lines.run(queries);
            Optional<ProfiledFile> file =
                    table.isEmpty() ? Optional.empty() : ProfiledFile.read(queries, path.toString());
            if (file.isEmpty() || file.get().hasNamesake(path)) {
                return NONE;
            }
            String source = queries.run(View.SUMMARY).find(row -> row.flag("is_selected"))
                    .map(row -> Formats.cell(row, "source")).orElse("");
            return new FileHeat(file.get(), table, Measure.of(queries.selection()).map(Measure::title).orElse(source),
                    differences, LineMap.SAME);
        };
    }

    /** The same figures, moved to their places in the editor's text. */
    FileHeat placedIn(String text) {
        return file == null ? this : new FileHeat(file, table, dataSource, differences, file.mapTo(text));
    }

    /** The file as the report names it; empty if the report has nothing on it. */
    public String name() {
        return file == null ? "" : file.name();
    }

    public LineMap map() {
        return map;
    }

    /** Rows of the view "file-lines", unless {@link #isComparison}. */
    public NavigableMap<Integer, Row> rows() {
        return Collections.unmodifiableNavigableMap(rows);
    }

    public boolean isComparison() {
        return differences != null;
    }

    /** Whether the editor's text is not what was profiled. */
    public boolean isStale() {
        return file != null && (file.isNewer() || map != LineMap.SAME);
    }

    /** Whether the figure may be that of other code than the line now holds. */
    boolean isDoubtful(Row row) {
        return file.isNewer() || map.isEdited((int) row.integer("line"));
    }

    /** The lines with a cost of their own, hottest first. */
    public List<Integer> hotLines() {
        return rows.keySet().stream().filter(line -> rows.get(line).real("heat") != 0)
                .sorted(Comparator.comparingDouble(line -> -Math.abs(rows.get(line).real("heat")))).toList();
    }

    /** Whether the line costs next to nothing but for what it calls. */
    boolean isCall(Row row) {
        return differences == null && row.real("self_percent") < SLIGHT_PERCENT
                && row.integer("total") > 2 * row.integer("self");
    }

    /** The share of the line itself, or that of its call. */
    String label(Row row) {
        if (differences != null) {
            return differences.label(row);
        }
        return row.integer("total") == 0 ? "\u00b7"
                : Formats.percent(row.real(isCall(row) ? "total_percent" : "self_percent"));
    }

    /** What every data source says of the line, and how far that still holds. Empty if there is nothing to say. */
    public String describe(int line) {
        StringJoiner text = new StringJoiner("\n");
        Row row = rows.get(line);
        if (row != null) {
            text.add(differences != null ? differences.tip(row) : describeCosts(row));
        }
        if (file != null && file.isNewer()) {
            text.add(Messages.get("heat.newer"));
        } else if (row != null && isDoubtful(row)) {
            text.add(Messages.get("heat.lineEdited"));
        } else if (isStale()) {
            text.add(Messages.get("heat.fileEdited"));
        }
        return text.toString();
    }

    private String describeCosts(Row row) {
        StringJoiner text = new StringJoiner("\n").add(Formats.cell(row, "function"));
        text.add(Messages.get("heat.self", dataSource, Formats.cost(row, "self")));
        if (row.integer("total") > row.integer("self")) {
            text.add(Messages.get("heat.total", dataSource, Formats.cost(row, "total")));
        }
        if (row.has("operations") && row.integer("operations") > 0) {
            text.add(Messages.get("heat.operations", Formats.cell(row, "operations"), Formats.cell(row, "l1d_miss"),
                    Formats.cell(row, "mispredicted"), Formats.cell(row, "total_latency")));
        }
        for (String column : table.columnNames()) {
            if (column.startsWith(OTHER_SOURCE)) {
                String source = column.substring(OTHER_SOURCE.length());
                text.add(Messages.get("heat.other", Formats.printable(source),
                        Formats.finePercent(
                                row.hasValue("self_percent:" + source) ? row.real("self_percent:" + source) : 0),
                        Formats.count(row.integer(column))));
            }
        }
        return text.toString();
    }
}
