package org.pathline.ui.internal.editor;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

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
import org.pathline.ui.internal.panes.PaneKind;

/** The panes' tabs. Where there is little room, only the selected one keeps its title. */
public final class TabStrip extends Surface {
    private static final int PADDING = 10;
    private static final int ICON_ROOM = 22;

    private final Set<PaneKind> kinds = EnumSet.complementOf(EnumSet.of(PaneKind.MEMORY));
    private PaneKind selected = PaneKind.TIMELINE;
    private PaneKind hovered;

    TabStrip(Composite parent, Consumer<PaneKind> onChoose) {
        super(parent, SWT.NO_FOCUS);
        setLayoutData(new GridData(SWT.FILL, SWT.FILL, true, false));
        addListener(SWT.MouseDown, event -> tabAt(event).ifPresent(onChoose));
        addListener(SWT.MouseMove, event -> hover(tabAt(event).orElse(null)));
        addListener(SWT.MouseExit, event -> hover(null));
    }

    void select(PaneKind kind) {
        selected = kind;
        redraw();
    }

    /** For a pane that only some reports have. */
    void offer(PaneKind kind) {
        kinds.add(kind);
        redraw();
    }

    boolean has(PaneKind kind) {
        return kinds.contains(kind);
    }

    private void hover(PaneKind kind) {
        if (kind != hovered) {
            hovered = kind;
            showTip(kind == null ? "" : kind.title());
            redraw();
        }
    }

    private Optional<PaneKind> tabAt(Event event) {
        Map<PaneKind, Rectangle> tabs = tabs();
        return kinds.stream().filter(kind -> tabs.get(kind).contains(event.x, event.y)).findFirst();
    }

    public Map<PaneKind, Rectangle> tabs() {
        return measure(JFaceResources.getDefaultFont(), this::arrange);
    }

    private Map<PaneKind, Rectangle> arrange(GC gc) {
        Rectangle area = getClientArea();
        int wanted = kinds.stream().mapToInt(kind -> gc.stringExtent(kind.title()).x + ICON_ROOM + 2 * PADDING).sum();
        Map<PaneKind, Rectangle> tabs = new EnumMap<>(PaneKind.class);
        int x = 0;
        for (PaneKind kind : kinds) {
            int width = wanted <= area.width || kind == selected
                    ? gc.stringExtent(kind.title()).x + ICON_ROOM + 2 * PADDING
                    : ICON_ROOM + PADDING + 4;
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
        arrange(gc).forEach((kind, tab) -> {
            if (kind == selected || kind == hovered) {
                Drawing.fillRounded(gc,
                        kind == selected ? palette.accent() : Palette.blend(background, palette.text(), 0.25),
                        new Rectangle(tab.x + 4, tab.height - 3, tab.width - 8, 6), 2);
            }
            gc.drawImage(kind.icon().image(), tab.x + PADDING, (tab.height - 17) / 2);
            Drawing.text(gc, kind.title(), Palette.blend(background, palette.text(), kind == selected ? 1 : 0.72),
                    new Rectangle(tab.x + PADDING + ICON_ROOM, -1, tab.width - ICON_ROOM - PADDING, tab.height),
                    SWT.LEFT);
        });
    }
}
