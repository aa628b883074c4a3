package org.pathline.ui.internal.editor;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.Surface;
import org.pathline.ui.internal.Tab;

/** The panes' tabs. Where there is little room their icons go, and where there is less, all titles but one. */
public final class TabStrip extends Surface {
    private static final int PADDING = 10;
    private static final int NARROW_PADDING = 7;
    private static final int ICON_ROOM = 22;

    private enum Look {
        FULL, TITLES, ICONS
    }

    private final List<? extends Tab> all;
    private final Set<Tab> hidden = new HashSet<>();
    private Tab selected;
    private Tab hovered;

    public TabStrip(Composite parent, List<? extends Tab> all, Consumer<Tab> onChoose) {
        super(parent, SWT.NO_FOCUS);
        this.all = all;
        selected = all.get(0);
        setLayoutData(new GridData(SWT.FILL, SWT.FILL, true, false));
        addListener(SWT.MouseDown, event -> tabAt(event).ifPresent(onChoose));
        addListener(SWT.MouseMove, event -> hover(tabAt(event).orElse(null)));
        addListener(SWT.MouseExit, event -> hover(null));
    }

    public void select(Tab kind) {
        selected = kind;
        redraw();
    }

    /** For a pane that only some reports have. */
    void hide(Tab kind) {
        hidden.add(kind);
    }

    void offer(Tab kind) {
        hidden.remove(kind);
        redraw();
    }

    boolean has(Tab kind) {
        return !hidden.contains(kind);
    }

    private void hover(Tab kind) {
        if (kind != hovered) {
            hovered = kind;
            showTip(kind == null ? "" : kind.title());
            redraw();
        }
    }

    private Optional<Tab> tabAt(Event event) {
        Map<Tab, Rectangle> tabs = tabs();
        return tabs.keySet().stream().filter(kind -> tabs.get(kind).contains(event.x, event.y)).findFirst();
    }

    public Map<Tab, Rectangle> tabs() {
        return measure(JFaceResources.getDefaultFont(), this::arrange);
    }

    private int widthOf(GC gc, Tab kind, Look look) {
        if (look == Look.TITLES) {
            return gc.stringExtent(kind.title()).x + 2 * NARROW_PADDING;
        }
        return look == Look.FULL || kind == selected
                ? gc.stringExtent(kind.title()).x + ICON_ROOM + 2 * PADDING
                : ICON_ROOM + PADDING + 4;
    }

    private Look chooseLook(GC gc) {
        return Stream.of(Look.FULL, Look.TITLES)
                .filter(look -> all.stream().filter(this::has).mapToInt(kind -> widthOf(gc, kind, look))
                        .sum() <= getClientArea().width)
                .findFirst().orElse(Look.ICONS);
    }

    private Map<Tab, Rectangle> arrange(GC gc) {
        Rectangle area = getClientArea();
        Look look = chooseLook(gc);
        Map<Tab, Rectangle> tabs = new LinkedHashMap<>();
        int x = 0;
        for (Tab kind : all.stream().filter(this::has).toList()) {
            int width = widthOf(gc, kind, look);
            tabs.put(kind, new Rectangle(x, 0, width, area.height));
            x += width;
        }
        return tabs;
    }

    @Override
    public String spoken() {
        return selected.title();
    }

    @Override
    public Point computeSize(int widthHint, int heightHint, boolean changed) {
        return new Point(Math.max(widthHint, 1), lineHeight() + 22);
    }

    @Override
    protected void paint(GC gc, Palette palette) {
        Color background = getParent().getBackground();
        Drawing.fill(gc, background, getClientArea());
        boolean hasIcons = chooseLook(gc) != Look.TITLES;
        int indent = hasIcons ? PADDING + ICON_ROOM : NARROW_PADDING;
        arrange(gc).forEach((kind, tab) -> {
            if (kind == selected || kind == hovered) {
                Drawing.fillRounded(gc,
                        kind == selected ? palette.accent() : Palette.blend(background, palette.text(), 0.25),
                        new Rectangle(tab.x + 4, tab.height - 3, tab.width - 8, 6), 2);
            }
            if (hasIcons) {
                gc.drawImage(kind.icon().image(), tab.x + PADDING, (tab.height - 17) / 2);
            }
            Drawing.text(gc, kind.title(), Palette.blend(background, palette.text(), kind == selected ? 1 : 0.72),
                    new Rectangle(tab.x + indent, -1, tab.width - indent, tab.height),
                    SWT.LEFT);
        });
    }
}
