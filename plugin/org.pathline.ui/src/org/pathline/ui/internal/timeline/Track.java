package org.pathline.ui.internal.timeline;

import java.util.List;
import java.util.function.Consumer;

import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.RGB;
import org.pathline.ui.internal.panes.PaneSite;

/** Things on the time axis that are no counters. A track hangs below the last one before it of a lesser depth. */
public record Track(Kind kind, String title, int depth, List<Item> items) {
    /** Where and how the items are drawn. */
    public enum Kind {
        /** A row among the charts: boxes for spans, diamonds for instants, thumbnails for pictures. */
        ROW,
        /** Flags on the ruler, beside the user's own bookmarks. */
        BOOKMARKS,
        /** Hatched stretches across every chart and thread. */
        SHADE
    }

    /**
     * A span, or an instant if that is empty. Items of a row that overlap need different lanes, from 0. The colour,
     * the picture and what a double click does may be null. An arrow leads to it from each item whose id is in
     * {@code after}.
     */
    public record Item(Span span, String label, String details, RGB color, int lane, ImageData picture, long id,
            List<Long> after, Consumer<PaneSite> onOpen) {
        public static Item of(Span span, String label, String details) {
            return new Item(span, label, details, null, 0, null, -1, List.of(), null);
        }

        public Item colored(RGB value) {
            return new Item(span, label, details, value, lane, picture, id, after, onOpen);
        }

        public Item inLane(int value) {
            return new Item(span, label, details, color, value, picture, id, after, onOpen);
        }

        public Item showing(ImageData value) {
            return new Item(span, label, details, color, lane, value, id, after, onOpen);
        }

        public Item linked(long ownId, List<Long> earlier) {
            return new Item(span, label, details, color, lane, picture, ownId, earlier, onOpen);
        }

        public Item opening(Consumer<PaneSite> action) {
            return new Item(span, label, details, color, lane, picture, id, after, action);
        }
    }
}
