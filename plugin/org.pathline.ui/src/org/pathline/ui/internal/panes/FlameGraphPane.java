package org.pathline.ui.internal.panes;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

import org.eclipse.jface.action.Action;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.report.Loader;

/** The call tree as nested boxes, each as wide as its cost. */
final class FlameGraphPane extends Pane {
    /** Boxes narrower than about a pixel of a wide screen are left out. */
    private static final double NARROWEST_PERCENT = 0.08;

    private final FlameCanvas canvas = new FlameCanvas(this, this::selected, this::zoom);
    private final Caption status = new Caption(this, true);
    private final Loader loader;
    private final Action inverted = Actions.toggle(Messages.get("flame.inverted"), Icon.BOTTOM_UP, isOn -> load());
    private final Action mergeThreads = Actions.toggle(Messages.get("paths.merge"), Icon.MERGE, isOn -> load());
    private long zoomed = CallTree.ROOT;

    FlameGraphPane(Composite parent, PaneSite site) {
        super(parent, site);
        loader = session().loader(canvas, error -> canvas.show(Table.EMPTY, 0, false, Errors.describe(error)));
        Actions.addMenu(canvas, this::fillMenu);
        addTool(Actions.push(Messages.get("flame.zoom"), Icon.ZOOM_IN,
                () -> canvas.selected().ifPresent(row -> zoom(row.integer("node")))));
        addTool(Actions.push(Messages.get("flame.reset"), Icon.FIT, () -> zoom(CallTree.ROOT)));
        addTool(inverted);
        addTool(mergeThreads);
    }

    @Override
    protected void load() {
        mergeThreads.setEnabled(!inverted.isChecked());
        zoomed = CallTree.ROOT;
        query(session().rowsOf(function()));
    }

    @Override
    protected void refilter() {
        Optional<Long> node = canvas.selected().map(row -> row.integer("node"));
        query(row -> node.equals(Optional.of(row.integer("node"))));
    }

    private void zoom(long node) {
        zoomed = node;
        refilter();
    }

    /** Then selects the widest box that passes the test. */
    private void query(Predicate<Row> isWanted) {
        CallTree tree = new CallTree(inverted.isChecked(), mergeThreads.isChecked(), filter());
        long node = zoomed;
        loader.load(queries -> queries.run(
                tree.query(queries, View.FLAME_GRAPH).node(node).minPercent(NARROWEST_PERCENT).filter(tree.filter())),
                boxes -> {
                    canvas.setSearching(!tree.filter().isEmpty());
                    canvas.show(boxes, node, tree.isBottomUp(), Messages.get("pane.noSamples"));
                    canvas.select(
                            boxes.stream().filter(isWanted).max(Comparator.comparingDouble(row -> row.real("width")))
                                    .orElse(null));
                    describe();
                });
    }

    private void selected(Row box) {
        setFunction(session().functionOf(box));
        describe();
    }

    private void describe() {
        String matched = filter().isEmpty() || canvas.boxes().isEmpty() ? ""
                : Messages.get("flame.matched", filter(), Formats.cell(canvas.boxes().get(0), "matched_percent"));
        Optional<Row> box = canvas.selected();
        String costs = box
                .map(row -> Formats.join(Messages.get("cost.total", Formats.cost(row, "total")),
                        Messages.get("cost.self", Formats.cost(row, "self"))))
                .orElse(Messages.get("flame.hint"));
        String name = box.map(row -> row.text("function")).orElse("");
        status.show(matched.isEmpty() ? name : matched, Formats.join(matched.isEmpty() ? "" : name, costs));
    }

    @Override
    public String filterHint() {
        return Messages.get("pane.search");
    }

    @Override
    public Export export() {
        return Export.of(canvas.boxes());
    }

    @Override
    public List<Choice> pictures() {
        CallTree tree = new CallTree(inverted.isChecked(), mergeThreads.isChecked(), filter());
        return List.of(
                Choice.svg(session(),
                        queries -> tree.query(queries, View.FLAME_GRAPH).node(zoomed).filter(tree.filter())),
                Choice.png(canvas::snapshot));
    }

    @Override
    protected Control focusTarget() {
        return canvas;
    }
}
