package org.pathline.ui.internal.compare;

import java.util.List;
import java.util.Optional;

import org.pathline.core.Comparison;
import org.pathline.core.ExportFormat;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.panes.FlameCanvas;
import org.pathline.ui.internal.panes.Pane;
import org.pathline.ui.internal.report.Loader;

/** The differential flame graph. */
final class FlamePage extends Page {
    private static final double NARROWEST_PERCENT = 0.08;

    private final Differences differences;
    private final FlameCanvas canvas;
    private final Caption status;
    private final Loader loader;
    private long zoomed;

    FlamePage(CompareEditor editor) {
        super(editor);
        differences = new Differences(editor.runs());
        canvas = new FlameCanvas(this, box -> describe(), this::zoom);
        canvas.setLook(differences);
        status = new Caption(this, true);
        loader = editor.runs().latest().loader(canvas,
                error -> canvas.show(Table.EMPTY, 0, false, Errors.describe(error)));
        Actions.addMenu(canvas, editor::fillMenu);
    }

    @Override
    void load() {
        zoom(0);
    }

    private void zoom(long node) {
        zoomed = node;
        String filter = editor().filter();
        loader.load(editor().runs().work(View.FLAME_GRAPH,
                query -> query.node(node).minPercent(NARROWEST_PERCENT).filter(filter)), boxes -> {
                    canvas.setSearching(!filter.isEmpty());
                    canvas.show(boxes, node, false, Messages.get("pane.noSamples"));
                    describe();
                });
    }

    private void describe() {
        Optional<Row> box = canvas.selected();
        status.show(box.map(row -> row.text("function")).orElse(""),
                box.map(row -> differences.describe(row, "total")).orElse(Messages.get("compare.flame.hint")));
    }

    @Override
    List<Choice> exports() {
        Comparison comparison = editor().runs().comparison();
        Query query = editor().runs().latest().snapshot().of(View.FLAME_GRAPH).node(zoomed);
        return List.of(
                Choice.svg(() -> (file, cancellation) -> comparison.export(query, ExportFormat.SVG, file,
                        cancellation)),
                Choice.png(canvas::snapshot),
                Choice.table(new Pane.Export(canvas.boxes(), List.copyOf(canvas.boxes().columnNames()))));
    }

    @Override
    void openSource() {
        canvas.selected().ifPresent(editor()::openSource);
    }
}
