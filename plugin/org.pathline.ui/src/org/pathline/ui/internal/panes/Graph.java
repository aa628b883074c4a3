package org.pathline.ui.internal.panes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.eclipse.jface.util.Geometry;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.core.Table;

/** A laid-out call graph, from the views "call-graph-boxes" and "call-graph". */
public final class Graph {
    static final Graph EMPTY = new Graph(Table.EMPTY, Table.EMPTY, false);
    private static final int MARGIN = 24;

    private final Table boxes;
    private final Table edges;
    private final boolean isSearched;
    private final List<float[]> routes = new ArrayList<>();
    private final Map<Long, Integer> callerCounts = new HashMap<>();
    private final Rectangle extent;
    private final double heaviest;

    Graph(Table boxes, Table edges, boolean isSearched) {
        this.boxes = boxes;
        this.edges = edges;
        this.isSearched = isSearched;
        extent = boxes.stream().map(Graph::boundsOf).reduce(Rectangle::union).orElse(new Rectangle(0, 0, 1, 1));
        for (Row edge : edges) {
            String[] words = edge.hasValue("points") ? edge.text("points").split("[ ,]") : new String[0];
            float[] route = new float[words.length];
            for (int index = 0; index + 1 < words.length; index += 2) {
                route[index] = Float.parseFloat(words[index]);
                route[index + 1] = Float.parseFloat(words[index + 1]);
                extent.add(new Rectangle((int) route[index], (int) route[index + 1], 1, 1));
            }
            routes.add(route);
        }
        heaviest = edges.stream().mapToDouble(edge -> edge.real("samples_percent")).max().orElse(1);
        edges.forEach(edge -> callerCounts.merge(edge.integer("callee_id"), 1, Integer::sum));
        Geometry.expand(extent, MARGIN, MARGIN, MARGIN, MARGIN);
    }

    public Table boxes() {
        return boxes;
    }

    public Table edges() {
        return edges;
    }

    /** x and y in turn, from the caller to the callee. Empty for an edge that is too faint to draw. */
    float[] routeOf(Row edge) {
        return routes.get(edge.index());
    }

    /** From 0 to 1, for the heaviest edge. */
    double weightOf(Row edge) {
        return edge.real("samples_percent") / heaviest;
    }

    boolean isOnlyWayIn(Row edge) {
        return callerCounts.get(edge.integer("callee_id")) == 1;
    }

    /** All of the drawing, with a margin. */
    Rectangle extent() {
        return extent;
    }

    boolean isMatch(Row box) {
        return isSearched && box.flag("is_match");
    }

    static Rectangle boundsOf(Row box) {
        return new Rectangle((int) box.real("x"), (int) box.real("y"), (int) box.real("width"),
                (int) box.real("height"));
    }
}
