package org.pathline.ui.internal.panes;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.core.Row;
import org.pathline.core.Table;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Palette;

/** Draws the boxes of the view "flame-graph", and moves a selection among them. */
public final class FlameCanvas extends BoxCanvas {
    private static final int MARGIN = 8;
    private static final int NARROWEST_LABEL = 24;

    private final LongConsumer onZoom;
    private final int rowHeight = lineHeight() + 5;
    private Table boxes = Table.EMPTY;
    /** The boxes of each depth, from left to right. */
    private List<List<Row>> levels = List.of();
    private long zoomedDepth;
    private double largestSelf;
    private boolean isInverted;
    private boolean isSearching;
    /** How far the root has been scrolled out of view. */
    private int scrolled;
    private Row hovered;
    private Look look;

    /** For boxes that stand for something other than one profile's costs. */
    public interface Look {
        Color colorOf(Row box, Palette palette);

        /** What stands at the box's right end. */
        String figureOf(Row box);

        String describe(Row box);
    }

    public FlameCanvas(Composite parent, Consumer<Row> onSelect, LongConsumer onZoom) {
        super(parent, SWT.V_SCROLL, onSelect);
        this.onZoom = onZoom;
        addListener(SWT.Resize, event -> scrollTo(scrolled));
        getVerticalBar().addListener(SWT.Selection, event -> scrollTo(fromBar(getVerticalBar().getSelection())));
        addListener(SWT.MouseDoubleClick,
                event -> onZoom.accept(boxAt(event).map(box -> box.integer("node")).orElse(CallTree.ROOT)));
        addListener(SWT.MouseMove, event -> hover(boxAt(event).orElse(null)));
        addListener(SWT.MouseExit, event -> hover(null));
        onKey(this::key);
    }

    public void show(Table newBoxes, long zoomedNode, boolean inverted, String whenEmpty) {
        boxes = newBoxes;
        reset(whenEmpty);
        isInverted = inverted;
        hovered = null;
        levels = List.copyOf(boxes.stream().sorted(Comparator.comparingDouble(box -> box.real("x")))
                .collect(Collectors.groupingBy(box -> box.integer("depth"), TreeMap::new, Collectors.toList()))
                .values());
        zoomedDepth = boxes.find(box -> box.integer("node") == zoomedNode).map(box -> box.integer("depth")).orElse(0L);
        largestSelf = look != null ? 0 : boxes.stream().mapToDouble(box -> box.real("self_percent")).max().orElse(0);
        scrollTo((int) (zoomedDepth - 2) * rowHeight);
    }

    public void setLook(Look value) {
        look = value;
    }

    @Override
    String describe(Row box) {
        return look == null ? super.describe(box) : look.describe(box);
    }

    public void setSearching(boolean value) {
        isSearching = value;
    }

    @Override
    public Table boxes() {
        return boxes;
    }

    @Override
    void reveal(Row box) {
        int distance = (int) box.integer("depth") * rowHeight;
        scrollTo(Math.max(Math.min(scrolled, distance), distance + rowHeight + 2 * MARGIN - getClientArea().height));
    }

    private int overflow() {
        return Math.max(0, levels.size() * rowHeight + 2 * MARGIN - getClientArea().height);
    }

    /** The scroll bar counts from the top, wherever the root is. It converts both ways. */
    private int fromBar(int position) {
        return isInverted ? position : overflow() - position;
    }

    private void scrollTo(int distance) {
        int height = Math.max(1, getClientArea().height);
        scrolled = Math.max(0, Math.min(distance, overflow()));
        getVerticalBar().setValues(fromBar(scrolled), 0, overflow() + height, height, rowHeight, height);
        getVerticalBar().setVisible(overflow() > 0);
        redraw();
    }

    @Override
    public Rectangle boundsOf(Row box) {
        return boundsOf(box, getClientArea());
    }

    private Rectangle boundsOf(Row box, Rectangle area) {
        int width = area.width - 2 * MARGIN;
        int left = (int) Math.round(box.real("x") * width);
        int right = (int) Math.round((box.real("x") + box.real("width")) * width);
        int distance = MARGIN + (int) box.integer("depth") * rowHeight - scrolled;
        return new Rectangle(MARGIN + left, isInverted ? distance : area.height - distance - rowHeight,
                Math.max(1, right - left), rowHeight);
    }

    @Override
    Optional<Row> boxAt(Event event) {
        Rectangle area = getClientArea();
        return boxes.find(box -> boundsOf(box, area).contains(event.x, event.y));
    }

    private void hover(Row box) {
        if (!Objects.equals(box, hovered)) {
            hovered = box;
            showTip(box == null ? "" : describe(box));
            redraw();
        }
    }

    private boolean key(Event key) {
        if (boxes.isEmpty() || (key.stateMask & SWT.ALT) != 0) {
            return false;
        }
        Row from = selected().orElse(boxes.get(0));
        int depth = (int) from.integer("depth");
        switch (key.keyCode) {
            case SWT.ARROW_LEFT, SWT.ARROW_RIGHT -> {
                List<Row> level = levels.get(depth);
                choose(level.get(
                        Math.floorMod(level.indexOf(from) + (key.keyCode == SWT.ARROW_LEFT ? -1 : 1), level.size())));
            }
            case SWT.ARROW_UP, SWT.ARROW_DOWN -> {
                boolean isAway = isInverted == (key.keyCode == SWT.ARROW_DOWN);
                choose(boxes.stream().filter(box -> box.integer("depth") == depth + (isAway ? 1 : -1))
                        .filter(box -> isAway ? box.integer("parent") == from.integer("node")
                                : box.integer("node") == from.integer("parent"))
                        .max(Comparator.comparingDouble(box -> box.real("width"))).orElse(from));
            }
            case SWT.CR, SWT.KEYPAD_CR -> onZoom.accept(from.integer("node"));
            case SWT.BS -> onZoom.accept(levels.get((int) Math.max(0, zoomedDepth - 1)).get(0).integer("node"));
            case SWT.ESC -> onZoom.accept(CallTree.ROOT);
            default -> {
                return false;
            }
        }
        return true;
    }

    @Override
    void paintBoxes(GC gc, Palette palette) {
        Rectangle area = getClientArea();
        for (List<Row> level : levels) {
            if (boundsOf(level.get(0), area).intersects(area)) {
                level.forEach(box -> paintBox(gc, palette, box, boundsOf(box, area)));
            }
        }
        selected().map(this::boundsOf).ifPresent(bounds -> {
            gc.setForeground(isFocusControl() && !palette.isDark() ? palette.accent() : palette.text());
            gc.setLineWidth(2);
            gc.drawRoundRectangle(bounds.x, bounds.y, bounds.width - 1, bounds.height - 1, 4, 4);
        });
    }

    private void paintBox(GC gc, Palette palette, Row box, Rectangle bounds) {
        boolean isMatch = isSearching && box.flag("is_match");
        boolean isFaded = !isMatch && (isSearching || box.integer("depth") < zoomedDepth);
        Color color = isMatch ? palette.tint(palette.match(), palette.isDark() ? 1 : 0.6) : colorOf(box, palette);
        color = isFaded ? palette.tint(color, palette.isDark() ? 0.25 : 0.38) : color;
        if (hovered != null && (box.equals(hovered)
                || box.integer("function_id") > 0 && box.integer("function_id") == hovered.integer("function_id"))) {
            color = Palette.blend(color, palette.text(), 0.16);
        }
        Rectangle face = new Rectangle(bounds.x, bounds.y, Math.max(1, bounds.width - 1), bounds.height - 1);
        if (face.width < NARROWEST_LABEL) {
            Drawing.fill(gc, color, face);
            return;
        }
        Drawing.fillRounded(gc, color, face, 2);
        Rectangle label = new Rectangle(face.x + 5, face.y, face.width - 8, face.height);
        gc.setFont(
                isMatch ? Palette.bold() : box.flag("is_inlined") ? Palette.italic() : JFaceResources.getDefaultFont());
        Color ink = palette.textOn(color);
        int used = Drawing.text(gc, Drawing.fitName(gc, Formats.cell(box, "function"), label.width),
                isFaded ? Palette.blend(color, ink, 0.7) : ink, label,
                SWT.LEFT);
        String share = look != null ? look.figureOf(box) : Formats.cell(box, "total_percent");
        if (label.width - used > gc.stringExtent(share).x + 12) {
            label.width -= 2;
            Drawing.text(gc, share, Palette.blend(color, ink, 0.72), label, SWT.RIGHT);
        }
    }

    /** Redder with more self cost. The kernel is cool, and what is no function or has no name is grey. */
    private Color colorOf(Row box, Palette palette) {
        if (look != null) {
            return look.colorOf(box, palette);
        }
        String name = box.text("function");
        if (!box.text("kind").equals("function")) {
            return palette.tint(Palette.blend(palette.text(), palette.accent(), 0.35), 0.17);
        }
        double shade = new SplittableRandom(name.hashCode()).nextDouble();
        if (box.flag("is_kernel")) {
            return palette.tint(palette.accent(), 0.3 + 0.18 * shade);
        }
        if (name.startsWith("[")) {
            return palette.tint(palette.text(), 0.24);
        }
        double heat = Math.sqrt(box.real("self_percent") / Math.max(largestSelf, Double.MIN_NORMAL));
        // The name's share of the colour tells neighbours apart.
        return palette.tint(Palette.blend(palette.warm(), palette.hot(), 0.3 * shade + 0.75 * heat),
                palette.isDark() ? 0.92 + 0.08 * heat : 0.62 + 0.16 * heat);
    }
}
