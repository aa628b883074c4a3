package org.pathline.ui.internal.panes;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.Order;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Notice;
import org.pathline.ui.internal.grid.Column;
import org.pathline.ui.internal.grid.Columns;
import org.pathline.ui.internal.grid.Grid;
import org.pathline.ui.internal.grid.Outline;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.spe.OperationColumns;

/** The call tree, above a flat profile of its selected node. */
final class CallPathsPane extends Pane implements Outline {
    private static final long NO_NODE = -1;

    private final Notice notice = new Notice(this);
    private final Grid paths;
    private final Grid flat;
    private final Caption flatCaption;
    private final Loader loader;
    private final Loader flatLoader;
    private final Action bottomUp = Actions.toggle(Messages.get("paths.bottomUp"), Icon.BOTTOM_UP, isOn -> load());
    private final Action mergeThreads = Actions.toggle(Messages.get("paths.merge"), Icon.MERGE, isOn -> load());
    private CallTree tree;
    private Set<Long> expanded = Set.of();
    /** The rows on the screen are of another selection or tree, so their node ids mean nothing. */
    private boolean isOutdated = true;

    private record Loaded(Table rows, Set<Long> expanded, long selectedNode) {
    }

    CallPathsPane(Composite parent, PaneSite site) {
        super(parent, site);
        SashForm rows = split(this, SWT.VERTICAL);
        paths = grid(rows, "call-paths", Columns.total(),
                Columns.weight("total", Messages.get("column.totalWeight"), session()::weighsTime),
                Columns.totalShare(), Columns.self(),
                Columns.selfShare().hidden(),
                new Column("process_percent", Messages.get("paths.process"), 6).right()
                        .help(Messages.get("paths.process.help")),
                Columns.stack(Messages.get("column.stack")),
                Columns.function(Messages.get("paths.name")).stretch(8).exports("depth", "function"),
                Columns.location(), Columns.image().hidden());
        paths.setOutline(this);
        paths.onSort(new Order("total_percent", true), () -> expand(expanded, selectedNode()));
        paths.onSelect(this::selected);
        paths.onActivate(this::activated);
        paths.onMenu(this::fillTreeMenu);
        loader = loader(paths);

        flatCaption = section(rows);
        flat = grid(flatCaption.getParent(), "flat", Columns.self(), Columns.selfShare(), Columns.total(),
                Columns.totalShare(), Columns.function(), Columns.location(), Columns.image());
        flat.onSort(new Order("self_percent", true), () -> paths.selected().ifPresent(this::loadFlat));
        flatLoader = loader(flat);
        rows.setWeights(70, 30);

        site.bind("hottestPath",
                addTool(Actions.push(Messages.get("paths.hottest"), Icon.HOTTEST, this::expandHottest)));
        addTool(Actions.push(Messages.get("paths.collapse"), Icon.COLLAPSE, () -> expand(Set.of(), NO_NODE)));
        addTool(bottomUp);
        addTool(mergeThreads);
    }

    @Override
    protected void load() {
        mergeThreads.setEnabled(!bottomUp.isChecked());
        String filter = filter();
        tree = new CallTree(bottomUp.isChecked(), mergeThreads.isChecked(), filter);
        expanded = Set.of();
        isOutdated = true;
        flatLoader.cancel();
        paths.mark(row -> false, row -> !filter.isEmpty() && row.flag("is_match"));
        reveal();
    }

    @Override
    protected void reveal() {
        openPath(CallTree.ROOT, function());
    }

    private void expandHottest() {
        if (isVisible()) {
            openPath(isOutdated || selectedNode() == NO_NODE ? CallTree.ROOT : selectedNode(), null);
        }
    }

    /** Expands down to the function, or else along the hottest path below the node, and selects the end. */
    private void openPath(long node, FunctionRef target) {
        CallTree of = tree;
        Set<Long> nodes = new HashSet<>(expanded);
        Order order = paths.order();
        loader.load(queries -> {
            List<Long> path = of.hottestPath(queries, node, queries.idOf(target));
            if (path.isEmpty() && target != null) {
                path = of.hottestPath(queries, node, 0);
            }
            nodes.add(node);
            nodes.addAll(path);
            return new Loaded(of.rows(queries, nodes, order), nodes, path.isEmpty() ? node : path.get(path.size() - 1));
        }, this::loaded);
    }

    private void expand(Set<Long> nodes, long selectedNode) {
        CallTree of = tree;
        Order order = paths.order();
        if (isOutdated) {
            reveal();
        } else {
            loader.load(queries -> new Loaded(of.rows(queries, nodes, order), nodes, selectedNode), this::loaded);
        }
    }

    private void loaded(Loaded result) {
        isOutdated = false;
        expanded = result.expanded();
        paths.show(result.rows(), nothingFound());
        notice.show(OperationColumns.areIn(result.rows()) ? Messages.get("spe.noStacks") : "", "", null);
        if (result.rows().isEmpty()) {
            flatCaption.show(Messages.get("paths.flat"), "");
            flat.show(List.of(), "");
        } else {
            paths.choose(Math.max(0, paths.indexOf(row -> row.integer("node") == result.selectedNode())));
        }
    }

    private long selectedNode() {
        return paths.selected().map(row -> row.integer("node")).orElse(NO_NODE);
    }

    private void selected(Row row) {
        setFunction(session().functionOf(row));
        loadFlat(row);
    }

    private void activated(Row row) {
        if (function() == null) {
            setExpanded(row, !isExpanded(row));
        } else {
            openSource();
        }
    }

    private void loadFlat(Row node) {
        if (isOutdated) {
            return;
        }
        CallTree of = tree;
        Order order = flat.order();
        flatLoader.load(
                queries -> queries.run(of.query(queries, View.FUNCTIONS).node(node.integer("node")).order(order)),
                table -> {
                    flatCaption.show(Messages.get("paths.flat"), Messages.get("paths.flat.of", node.text("function"),
                            Formats.cell(node, "total")));
                    flat.show(table, "");
                });
    }

    private void fillTreeMenu(IMenuManager menu) {
        fillMenu(menu);
        paths.selected().filter(row -> row.hasValue("pid")).ifPresent(row -> {
            Selection selection = session().selection();
            menu.add(row.hasValue("tid")
                    ? Actions.push(Messages.get("paths.onlyThread"), Icon.THREAD,
                            () -> session().select(selection.withThreads((int) row.integer("tid"))))
                    : Actions.push(Messages.get("paths.onlyProcess"), Icon.PROCESS,
                            () -> session().select(selection.withProcesses((int) row.integer("pid")))));
        });
    }

    @Override
    public void setExpanded(Row row, boolean isExpanded) {
        Set<Long> nodes = new HashSet<>(expanded);
        if (isExpanded) {
            nodes.add(row.integer("node"));
        } else {
            nodes.remove(row.integer("node"));
        }
        expand(nodes, row.integer("node"));
    }
}
