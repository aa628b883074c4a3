package org.pathline.ui.internal.timeline;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Rectangle;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.timeline.Pen.Face;

/** The strip above the threads: the choice of map, and what its colours mean. */
record MapHeader(Timeline timeline) {
    private static final int LEFT = 10;

    static String titleOf(Layout.Mode mode) {
        return switch (mode) {
            case HEAT -> Messages.get("threads.heatMap");
            case CORES -> Messages.get("threads.coreMap");
            case CLUSTERS -> Messages.get("threads.clusterMap");
        };
    }

    static int height() {
        return Lettering.height(Face.PLAIN) + 12;
    }

    /** Those that tell something of this machine. */
    List<Layout.Mode> modes() {
        int count = timeline.clusters().size() > 1 ? 3 : timeline.facts().cores().size() > 1 ? 2 : 1;
        return List.of(Layout.Mode.values()).subList(0, count);
    }

    void choose(Layout.Mode mode) {
        timeline.layout().mode = mode;
        timeline.save();
    }

    Map<Layout.Mode, Rectangle> buttons(int top) {
        Map<Layout.Mode, Rectangle> buttons = new LinkedHashMap<>();
        int x = LEFT;
        for (Layout.Mode mode : modes()) {
            buttons.put(mode, new Rectangle(x, top + 4, Lettering.width(titleOf(mode), Face.SMALL) + 18, height() - 9));
            x += buttons.get(mode).width + 2;
        }
        return buttons;
    }

    void paint(Easel easel, Rectangle area) {
        easel.pen.ink(easel.band).box(area);
        easel.pen.ink(easel.line).box(area.x, area.y + area.height - 1, area.width, 1);
        int left = timeline.axis().left();
        for (Map.Entry<Layout.Mode, Rectangle> button : buttons(area.y).entrySet()) {
            boolean isChosen = button.getKey() == timeline.layout().mode;
            Rectangle box = button.getValue();
            if (isChosen) {
                easel.pen.ink(easel.accent).roundBox(box, box.height / 2);
            }
            easel.label(titleOf(button.getKey()), Face.SMALL, isChosen ? easel.surface : easel.text, box, SWT.CENTER);
            left = Math.max(left, box.x + box.width + 16);
        }
        paintLegend(easel, new Rectangle(left, area.y, area.width - left - Axis.MARGIN, area.height - 1));
    }

    private void paintLegend(Easel easel, Rectangle room) {
        Layout.Mode mode = timeline.layout().mode;
        if (mode == Layout.Mode.HEAT) {
            for (int step = 0; step < 8; step++) {
                easel.pen.ink(ThreadBand.heat(easel, (step + 1) / 8.0)).box(room.x + 4 * step,
                        room.y + room.height / 2 - 5,
                        4, 10);
            }
            room.x += 20;
            room.width -= 20;
            key(easel, room, null, 0, Messages.get("threads.running"));
            key(easel, room, ThreadBand.waiting(easel), 4, Messages.get("threads.waiting"));
            key(easel, room, ThreadBand.blocked(easel), 2, Messages.get("threads.blocked"));
            if (timeline.facts().seriesCalled("samples:off-cpu").isPresent()) {
                key(easel, room, easel.palette.tint(easel.palette.match(), 0.6), 10, Messages.get("threads.onLock"));
            }
        } else if (mode == Layout.Mode.CLUSTERS) {
            timeline.clusters().forEach(cluster -> key(easel, room, easel.hue(cluster.number()), 10,
                    cluster.number() + ": " + cluster.title()));
        } else {
            easel.take(Messages.get("threads.core"), Face.SMALL, easel.muted, room, SWT.LEFT);
            timeline.facts().cores()
                    .forEach(core -> key(easel, room, easel.hue((int) core.integer("cpu")), 10,
                            Formats.cell(core, "cpu")));
        }
    }

    /** After one that does not fit, none is drawn. */
    private static void key(Easel easel, Rectangle room, Color color, int height, String text) {
        int width = 17 + Lettering.width(text, Face.SMALL);
        if (width <= room.width) {
            if (color != null) {
                easel.pen.ink(color).roundBox(new Rectangle(room.x, room.y + (room.height - height) / 2, 12, height),
                        2);
            }
            easel.label(text, Face.SMALL, easel.muted, new Rectangle(room.x + 17, room.y, width, room.height),
                    SWT.LEFT);
        }
        room.x += width + 12;
        room.width -= width + 12;
    }
}
