package org.pathline.ui.internal.compare;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.grid.Outline;
import org.pathline.ui.internal.report.Loader;

/** Both call trees as one. It opens along the largest significant difference. */
final class PathsPage extends Page implements Outline {
    private final CostTable paths;
    private final Loader loader;
    private final Set<Long> expanded = new HashSet<>();

    PathsPage(CompareEditor editor) {
        super(editor);
        paths = new CostTable(this, editor, "compare-paths", "total", Columns.function().characters(30),
                Columns.location());
        paths.grid().setOutline(this);
        loader = editor.runs().latest().loader(this, paths.grid()::showError);
    }

    @Override
    void load() {
        String filter = editor().filter();
        paths.clear();
        loader.load(editor().runs().work(View.CALL_PATHS,
                query -> query.flag(Query.Flag.HOTTEST_PATH, true).filter(filter)), path -> {
                    List<Long> nodes = path.stream()
                            .takeWhile(row -> !filter.isEmpty() || row.real("heat") != 0 || row.index() == 0)
                            .map(row -> row.integer("node")).toList();
                    expanded.clear();
                    expanded.addAll(nodes.subList(0, Math.max(0, nodes.size() - 1)));
                    show(nodes.isEmpty() ? 0 : nodes.get(nodes.size() - 1));
                });
    }

    private void show(long selected) {
        Set<Long> open = Set.copyOf(expanded);
        Grid grid = paths.grid();
        paths.load(View.CALL_PATHS, query -> query.depth(1).expanded(open),
                table -> grid.select(grid.indexOf(row -> row.integer("node") == selected)));
    }

    @Override
    public void setExpanded(Row row, boolean isExpanded) {
        if (isExpanded) {
            expanded.add(row.integer("node"));
        } else {
            expanded.remove(row.integer("node"));
        }
        show(row.integer("node"));
    }

    @Override
    List<Choice> exports() {
        return paths.exports();
    }

    @Override
    void openSource() {
        paths.openSource();
    }
}
