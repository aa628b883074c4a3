package org.pathline.ui.internal.panes;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

import org.eclipse.jface.action.Action;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.Actions;
import org.pathline.ui.internal.Caption;
import org.pathline.ui.internal.Errors;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.export.Choice;
import org.pathline.ui.internal.report.FunctionRef;
import org.pathline.ui.internal.report.Loader;

/** The costliest functions as boxes, with the calls between them. */
final class CallGraphPane extends Pane {
    private static final int FEWEST_BOXES = 5;
    private static final int MOST_BOXES = 5000;
    private static final int FOCUS_DEPTH = 3;
    private static final double ZOOM_STEP = 1.25;

    private final GraphCanvas canvas = new GraphCanvas(this, this::selected, () -> focusOn(function()));
    private final Caption status = new Caption(this, true);
    private final Loader loader;
    private final Action focusing =
            Actions.toggle(Messages.get("graph.focus"), Icon.FOCUS, isOn -> focusOn(isOn ? function() : null));
    private FunctionRef focus;
    private int limit = 20;

    CallGraphPane(Composite parent, PaneSite site) {
        super(parent, site);
        loader = session().loader(canvas, error -> canvas.show(Graph.EMPTY, Errors.describe(error)));
        Actions.addMenu(canvas, this::fillMenu);
        canvas.addListener(SWT.KeyDown, key -> {
            if (key.keyCode == SWT.ESC && focus != null) {
                focusOn(null);
            }
        });
        addTool(focusing);
        addTool(Actions.push(Messages.get("graph.fewer"), Icon.FEWER, () -> setLimit(limit / 2)));
        addTool(Actions.push(Messages.get("graph.more"), Icon.MORE, () -> setLimit(limit * 2)));
        addTool(Actions.push(Messages.get("graph.zoomOut"), Icon.ZOOM_OUT, () -> canvas.zoomBy(1 / ZOOM_STEP)));
        addTool(Actions.push(Messages.get("graph.zoomIn"), Icon.ZOOM_IN, () -> canvas.zoomBy(ZOOM_STEP)));
        addTool(Actions.push(Messages.get("graph.fit"), Icon.FIT, canvas::fit));
    }

    private void setLimit(int boxes) {
        limit = Math.max(FEWEST_BOXES, Math.min(boxes, MOST_BOXES));
        query(false);
    }

    private void focusOn(FunctionRef function) {
        focus = function;
        focusing.setChecked(function != null);
        query(false);
    }

    @Override
    protected void load() {
        query(true);
    }

    @Override
    protected void refilter() {
        query(false);
    }

    @Override
    protected void reveal() {
        Optional<Row> box = canvas.graph().boxes().find(session().rowsOf(function()));
        if (box.isPresent()) {
            canvas.select(box.get());
            describe();
        } else {
            focusOn(function());
        }
    }

    /** If the function must be shown but is too cold for the graph, the graph turns to it. */
    private void query(boolean mustShowFunction) {
        FunctionRef around = focus;
        String filter = filter();
        int boxes = limit;
        loader.load(queries -> {
            int id = queries.idOf(around);
            Function<View, Query> of =
                    view -> queries.of(view).limit(boxes).function(id).depth(id == 0 ? 0 : FOCUS_DEPTH).filter(filter);
            return new Graph(queries.run(of.apply(View.CALL_GRAPH_BOXES)), queries.run(of.apply(View.CALL_GRAPH)),
                    !filter.isEmpty());
        }, graph -> {
            if (graph.boxes().isEmpty() && around != null) {
                // The selection has no samples of that function.
                focusOn(null);
                return;
            }
            canvas.show(graph, Messages.get("pane.noSamples"));
            Optional<Row> box = graph.boxes().find(session().rowsOf(function()));
            if (box.isEmpty() && mustShowFunction && function() != null && !function().equals(focus)) {
                focusOn(function());
                return;
            }
            canvas.select(box.orElse(null));
            graph.boxes().find(graph::isMatch).ifPresent(canvas::reveal);
            describe();
        });
    }

    private void selected(Row box) {
        setFunction(session().functionOf(box));
        describe();
    }

    private void describe() {
        String count = Formats.count(canvas.graph().boxes().size());
        status.show(
                focus == null ? Messages.get("graph.costliest", count)
                        : Messages.get("graph.around", count, focus.name()),
                focus == null ? Messages.get("graph.hint") : Messages.get("graph.focusHint"));
    }

    @Override
    public String filterHint() {
        return Messages.get("pane.search");
    }

    @Override
    public Export export() {
        return Export.of(canvas.graph().edges());
    }

    @Override
    public List<Choice> pictures() {
        int id = canvas.boxes().find(session().rowsOf(focus)).map(box -> (int) box.integer("function_id")).orElse(0);
        return List.of(Choice.svg(session(), queries -> queries.of(View.CALL_GRAPH).limit(limit).function(id)
                .depth(id == 0 ? 0 : FOCUS_DEPTH).filter(filter())), Choice.png(canvas::snapshot));
    }

    @Override
    protected Control focusTarget() {
        return canvas;
    }
}
