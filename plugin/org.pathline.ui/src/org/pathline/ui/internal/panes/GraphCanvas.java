package org.pathline.ui.internal.panes;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import org.eclipse.jface.util.Geometry;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.LineAttributes;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.graphics.Transform;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;

/** A window onto a call graph, with zoom, pan and an overview map. */
public final class GraphCanvas extends BoxCanvas {
    private static final double LARGEST_ZOOM = 2.5;
    private static final double SMALLEST_FIT = 0.6;
    private static final double READABLE_ZOOM = 0.75;
    private static final double WHEEL_STEP = 1.12;
    private static final int MAP_SIZE = 150;
    private static final int PAN_STEP = 60;

    private final Runnable onActivate;
    private Graph graph = Graph.EMPTY;
    private double zoom = 1;
    /** The point of the graph that is in the middle of the window. */
    private double centreX;
    private double centreY;
    /** Where the mouse was, while it drags. */
    private Point grabbed;
    private boolean isInMap;

    GraphCanvas(Composite parent, Consumer<Row> onSelect, Runnable onActivate) {
        super(parent, SWT.NONE, onSelect);
        this.onActivate = onActivate;
        addListener(SWT.MouseDown, this::press);
        addListener(SWT.MouseUp, event -> {
            move(event);
            grabbed = null;
        });
        addListener(SWT.MouseMove, this::move);
        addListener(SWT.MouseDoubleClick, event -> boxAt(event).ifPresent(box -> onActivate.run()));
        addListener(SWT.MouseVerticalWheel,
                event -> zoomAround(Math.pow(WHEEL_STEP, event.count / 3.0), event.x, event.y));
        addListener(SWT.MouseHorizontalWheel, event -> pan(event.count * PAN_STEP / 3, 0));
        onKey(this::key);
    }

    /** A new layout fits the window, unless that makes it unreadable: then its hottest box is in the middle. */
    void show(Graph newGraph, String whenEmpty) {
        boolean isSameLayout = !graph.boxes().isEmpty() && newGraph.extent().equals(graph.extent());
        graph = newGraph;
        reset(whenEmpty);
        if (!isSameLayout) {
            fit();
            if (zoom < SMALLEST_FIT) {
                zoom = READABLE_ZOOM;
                graph.boxes().stream().max(Comparator.comparingDouble(box -> box.real("heat"))).ifPresent(this::centre);
            }
        }
        redraw();
    }

    public Graph graph() {
        return graph;
    }

    @Override
    public Table boxes() {
        return graph.boxes();
    }

    @Override
    void reveal(Row box) {
        Rectangle bounds = boundsOf(box);
        if (!getClientArea().intersection(bounds).equals(bounds)) {
            centre(box);
        }
    }

    private void centre(Row box) {
        Point middle = Geometry.centerPoint(Graph.boundsOf(box));
        moveTo(middle.x, middle.y);
    }

    private double fittingZoom() {
        Rectangle area = getClientArea();
        Rectangle extent = graph.extent();
        return Math.min(1,
                Math.min(Math.max(1.0, area.width) / extent.width, Math.max(1.0, area.height) / extent.height));
    }

    void fit() {
        zoom = fittingZoom();
        moveTo(0, 0);
    }

    void zoomBy(double factor) {
        zoomAround(factor, getClientArea().width / 2, getClientArea().height / 2);
    }

    private void zoomAround(double factor, int x, int y) {
        double before = zoom;
        zoom = Math.max(fittingZoom(), Math.min(zoom * factor, LARGEST_ZOOM));
        double shift = 1 / before - 1 / zoom;
        moveTo(centreX + (x - getClientArea().width / 2.0) * shift,
                centreY + (y - getClientArea().height / 2.0) * shift);
    }

    private void pan(int x, int y) {
        moveTo(centreX - x / zoom, centreY - y / zoom);
    }

    private void moveTo(double x, double y) {
        Rectangle extent = graph.extent();
        centreX = keepInside(x, extent.x, extent.width, getClientArea().width / zoom);
        centreY = keepInside(y, extent.y, extent.height, getClientArea().height / zoom);
        redraw();
    }

    private static double keepInside(double centre, int start, int length, double window) {
        return window >= length ? start + length / 2.0
                : Math.max(start + window / 2, Math.min(centre, start + length - window / 2));
    }

    /** The part of the graph that the window shows. */
    private Rectangle viewport() {
        Rectangle area = getClientArea();
        return new Rectangle((int) (centreX - area.width / zoom / 2), (int) (centreY - area.height / zoom / 2),
                (int) (area.width / zoom), (int) (area.height / zoom));
    }

    @Override
    public Rectangle boundsOf(Row box) {
        return project(Graph.boundsOf(box), viewport(), zoom, 0, 0);
    }

    private static Rectangle project(Rectangle shape, Rectangle origin, double scale, int left, int top) {
        return new Rectangle(left + (int) ((shape.x - origin.x) * scale), top + (int) ((shape.y - origin.y) * scale),
                (int) Math.max(2, shape.width * scale), (int) Math.max(2, shape.height * scale));
    }

    private double mapScale() {
        return Math.min(1.6 * MAP_SIZE / graph.extent().width, (double) MAP_SIZE / graph.extent().height);
    }

    /** Empty while the whole graph is in view. */
    private Rectangle mapBounds() {
        Rectangle area = getClientArea();
        int width = (int) (graph.extent().width * mapScale());
        int height = (int) (graph.extent().height * mapScale());
        return zoom <= fittingZoom() * 1.02 ? new Rectangle(0, 0, 0, 0)
                : new Rectangle(area.width - width - 12, area.height - height - 12, width, height);
    }

    @Override
    Optional<Row> boxAt(Event event) {
        Rectangle viewport = viewport();
        Point point = new Point(viewport.x + (int) (event.x / zoom), viewport.y + (int) (event.y / zoom));
        return mapBounds().contains(event.x, event.y) ? Optional.empty()
                : graph.boxes().find(box -> Graph.boundsOf(box).contains(point));
    }

    private void press(Event event) {
        if (event.button == 1) {
            grabbed = new Point(event.x, event.y);
            isInMap = mapBounds().contains(grabbed);
            move(event);
        }
    }

    private void move(Event event) {
        if (grabbed == null) {
            showTip(boxAt(event).map(GraphCanvas::tipOf).orElse(""));
        } else if (isInMap) {
            Rectangle map = mapBounds();
            moveTo(graph.extent().x + (event.x - map.x) / mapScale(),
                    graph.extent().y + (event.y - map.y) / mapScale());
        } else {
            pan(event.x - grabbed.x, event.y - grabbed.y);
            grabbed = new Point(event.x, event.y);
        }
    }

    private static String tipOf(Row box) {
        boolean isPruned = box.integer("hidden_callers") + box.integer("hidden_callees") > 0;
        return Formats.describe(box) + (isPruned ? "\n" + Messages.get("graph.hidden",
                Formats.cell(box, "hidden_callers"), Formats.cell(box, "hidden_callees")) : "");
    }

    private boolean key(Event key) {
        int x = key.keyCode == SWT.ARROW_LEFT ? -1 : key.keyCode == SWT.ARROW_RIGHT ? 1 : 0;
        int y = key.keyCode == SWT.ARROW_UP ? -1 : key.keyCode == SWT.ARROW_DOWN ? 1 : 0;
        if ((key.stateMask & SWT.ALT) != 0) {
            return false;
        } else if ((x != 0 || y != 0) && (key.stateMask & SWT.SHIFT) != 0) {
            pan(-x * PAN_STEP, -y * PAN_STEP);
        } else if (x != 0 || y != 0) {
            nearest(x, y).ifPresent(this::choose);
        } else if (isEnter(key)) {
            onActivate.run();
        } else if ("+=-".indexOf(key.character) >= 0) {
            zoomBy(key.character == '-' ? 1 / WHEEL_STEP : WHEEL_STEP);
        } else if (key.character == '0') {
            fit();
        } else {
            return false;
        }
        return true;
    }

    /** The closest box in a direction from the selected one. Sideways, it stays in the layer. */
    private Optional<Row> nearest(int x, int y) {
        Row selected = selected().orElse(null);
        if (selected == null) {
            return graph.boxes().stream().findFirst();
        }
        Point from = Geometry.centerPoint(Graph.boundsOf(selected));
        Function<Row, Point> offset = box -> Geometry.subtract(Geometry.centerPoint(Graph.boundsOf(box)), from);
        return graph.boxes().stream()
                .filter(box -> Long.signum(box.integer("layer") - selected.integer("layer")) == y)
                .filter(box -> x == 0 || offset.apply(box).x * x > 0)
                .min(Comparator.comparingDouble(box -> Math.hypot(offset.apply(box).x, offset.apply(box).y)));
    }

    @Override
    void paintBoxes(GC gc, Palette palette) {
        Rectangle viewport = viewport();
        Transform transform = new Transform(getDisplay());
        transform.scale((float) zoom, (float) zoom);
        transform.translate(-viewport.x, -viewport.y);
        gc.setTransform(transform);
        new GraphPainter(gc, palette, graph, zoom, selected().orElse(null)).paint(viewport);
        gc.setTransform(null);
        transform.dispose();
        paintMap(gc, palette);
    }

    private void paintMap(GC gc, Palette palette) {
        Rectangle map = mapBounds();
        if (map.isEmpty()) {
            return;
        }
        UnaryOperator<Rectangle> shrink = shape -> project(shape, graph.extent(), mapScale(), map.x, map.y);
        Drawing.fill(gc, palette.band(), map);
        for (Row box : graph.boxes()) {
            Color color = selected().equals(Optional.of(box)) ? palette.accent()
                    : graph.isMatch(box) ? palette.match()
                            : Palette.blend(GraphPainter.faceOf(box, palette), palette.text(), 0.2);
            Drawing.fill(gc, color, shrink.apply(Graph.boundsOf(box)));
        }
        gc.setLineAttributes(new LineAttributes(1));
        gc.setForeground(palette.tint(palette.text(), 0.3));
        gc.drawRectangle(map);
        gc.setForeground(palette.accent());
        gc.drawRectangle(shrink.apply(viewport()).intersection(map));
    }
}
