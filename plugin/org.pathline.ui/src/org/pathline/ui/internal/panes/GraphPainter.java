package org.pathline.ui.internal.panes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Font;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.LineAttributes;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;

/** Draws a call graph in its own coordinates. Detail that would be too small to read is left out. */
record GraphPainter(GC gc, Palette palette, Graph graph, double zoom, Row selected) {
    private static final double SMALLEST_TEXT_ZOOM = 0.38;
    private static final double LABELLED_WEIGHT = 0.03;
    private static final int PADDING = 8;

    /** Paints what touches the area. */
    void paint(Rectangle area) {
        List<Row> edges = graph.edges().stream().filter(edge -> touches(graph.routeOf(edge), area))
                .sorted(Comparator.comparing(this::isCurrent)).toList();
        edges.forEach(this::paintEdge);
        gc.setLineAttributes(new LineAttributes(1));
        if (zoom >= SMALLEST_TEXT_ZOOM) {
            paintLabels(edges);
        }
        graph.boxes().stream().filter(box -> Graph.boundsOf(box).intersects(area)).forEach(this::paintBox);
    }

    private static boolean touches(float[] route, Rectangle area) {
        if (route.length == 0) {
            return false;
        }
        float start = route[1];
        float end = route[route.length - 1];
        return Math.max(start, end) >= area.y && Math.min(start, end) <= area.y + area.height;
    }

    private boolean isCurrent(Row edge) {
        long id = selected == null ? 0 : selected.integer("function_id");
        return edge.integer("caller_id") == id || edge.integer("callee_id") == id;
    }

    private void paintEdge(Row edge) {
        float[] route = graph.routeOf(edge);
        double weight = Math.sqrt(graph.weightOf(edge));
        float width = (float) ((1 + 4 * weight) * Math.max(1, SMALLEST_TEXT_ZOOM / zoom));
        int last = route.length - 2;
        float direction = Math.signum(route[last + 1] - route[last - 1]);
        float head = Math.min(6 + width, 12);
        org.eclipse.swt.graphics.Path curve = new org.eclipse.swt.graphics.Path(gc.getDevice());
        curve.moveTo(route[0], route[1]);
        for (int index = 2; index <= last; index += 2) {
            float y = route[index + 1] - (index == last ? direction * (head - 1) : 0);
            float middle = (route[index - 1] + y) / 2;
            curve.cubicTo(route[index - 2], middle, route[index], middle, route[index], y);
        }
        Color color = isCurrent(edge) ? palette.accent() : palette.tint(palette.text(), 0.26 + 0.26 * weight);
        LineAttributes line = new LineAttributes(width);
        if (edge.flag("is_indirect") && zoom >= SMALLEST_TEXT_ZOOM) {
            line.style = SWT.LINE_CUSTOM;
            line.dash = new float[]{6, 4};
        }
        gc.setLineAttributes(line);
        gc.setForeground(color);
        gc.drawPath(curve);
        curve.dispose();
        int x = Math.round(route[last]);
        int base = Math.round(route[last + 1] - direction * head);
        int half = Math.round(head * 0.55f);
        gc.setBackground(color);
        gc.fillPolygon(new int[]{x, Math.round(route[last + 1]), x - half, base, x + half, base});
    }

    /** The selected box's edges come first, then the heaviest; a label that would cover another is left out. */
    private void paintLabels(List<Row> edges) {
        List<Rectangle> taken = new ArrayList<>();
        Comparator<Row> importance =
                Comparator.comparing(this::isCurrent).thenComparingDouble(edge -> edge.real("samples_percent"));
        for (Row edge : edges.stream().sorted(importance.reversed()).toList()) {
            if (!isCurrent(edge) && graph.weightOf(edge) < LABELLED_WEIGHT) {
                break;
            }
            float[] route = graph.routeOf(edge);
            String text = Formats.finePercent(edge.real("samples_percent"));
            Point size = gc.stringExtent(text);
            Rectangle label = new Rectangle(Math.round((route[0] + route[2] - size.x) / 2) - 3,
                    Math.round((route[1] + route[3] - size.y) / 2) - 3, size.x + 6, size.y);
            // Beside the arrow head, it cannot be taken for that of another edge in a fan.
            if (graph.isOnlyWayIn(edge) && !edge.flag("is_back")) {
                int last = route.length - 2;
                label.x = Math.round(route[last]) + (route[last] < route[last - 2] ? -label.width - 7 : 7);
                label.y = Math.round(route[last + 1]) - label.height - 2;
            }
            if (taken.stream().noneMatch(label::intersects)) {
                taken.add(label);
                Drawing.fillRounded(gc, palette.surface(), label, 4);
                Drawing.text(gc, text, isCurrent(edge) ? palette.accent() : palette.muted(), label, SWT.CENTER);
            }
        }
    }

    static Color faceOf(Row box, Palette palette) {
        return box.integer("self") > 0 ? palette.heat(box.real("heat")) : palette.band();
    }

    private void paintBox(Row box) {
        Rectangle bounds = Graph.boundsOf(box);
        Color face = faceOf(box, palette);
        boolean isMarked = box.equals(selected) || graph.isMatch(box);
        Drawing.fillRounded(gc, face, bounds, 6);
        gc.setForeground(box.equals(selected) ? palette.accent()
                : isMarked ? palette.match() : Palette.blend(face, palette.text(), 0.3));
        gc.setLineAttributes(
                new LineAttributes(isMarked ? (float) Math.max(2.5, 2 / zoom) : (float) Math.max(1, 0.6 / zoom)));
        gc.drawRoundRectangle(bounds.x, bounds.y, bounds.width, bounds.height, 12, 12);
        if (zoom < SMALLEST_TEXT_ZOOM) {
            return;
        }
        int half = (bounds.height - PADDING) / 2;
        Rectangle line = new Rectangle(bounds.x + PADDING, bounds.y + PADDING / 2, bounds.width - 2 * PADDING, half);
        Font plain = gc.getFont();
        gc.setFont(box.flag("is_inlined") ? Palette.italic() : Palette.bold());
        String mark = box.flag("is_recursive") ? "\u21bb " : "";
        String name = Drawing.fitName(gc, Formats.cell(box, "function"), line.width - gc.stringExtent(mark).x);
        Drawing.text(gc, mark + name, palette.text(), line, SWT.CENTER);
        gc.setFont(plain);
        line.y += half;
        String total = Formats.finePercent(box.real("total_percent"));
        Drawing.text(gc,
                box.integer("self") > 0
                        ? Messages.get("graph.costs", total, Formats.finePercent(box.real("self_percent")))
                        : total,
                Palette.blend(face, palette.text(), 0.8), line, SWT.CENTER);
    }
}
