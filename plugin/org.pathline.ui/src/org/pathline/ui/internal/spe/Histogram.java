package org.pathline.ui.internal.spe;

import java.util.Arrays;
import java.util.StringJoiner;

import org.eclipse.swt.graphics.Rectangle;
import org.pathline.core.Row;
import org.pathline.ui.internal.Drawing;
import org.pathline.ui.internal.Formats;
import org.pathline.ui.internal.Messages;
import org.pathline.ui.internal.Palette;
import org.pathline.ui.internal.grid.Cell;
import org.pathline.ui.internal.grid.Column;

/** A column of small histograms of latency, with a bar for each power of two. */
final class Histogram {
    private static final int MARGIN = 8;
    private static final int WIDEST_BAR = 10;

    private Histogram() {
    }

    static Column column(String name, String title) {
        return new Column(name, title, 9).help(Messages.get("spe.histogram.help"))
                .painter(cell -> paint(cell, countsOf(cell.row(), name))).tip(row -> describe(countsOf(row, name)));
    }

    private static long[] countsOf(Row row, String name) {
        return row.hasValue(name) ? Arrays.stream(row.text(name).split(" ")).mapToLong(Long::parseLong).toArray()
                : new long[0];
    }

    private static void paint(Cell cell, long[] counts) {
        if (counts.length == 0) {
            return;
        }
        Palette palette = cell.palette();
        Rectangle box = cell.bounds();
        int step = Math.max(1, Math.min(WIDEST_BAR, (box.width - 2 * MARGIN) / counts.length));
        int floor = box.y + box.height - 3;
        double most = Arrays.stream(counts).max().orElse(1);
        Drawing.fill(cell.gc(), palette.line(), new Rectangle(box.x + MARGIN, floor, step * counts.length, 1));
        for (int index = 0; index < counts.length; index++) {
            int height =
                    counts[index] == 0 ? 0 : (int) Math.max(2, Math.round((box.height - 6) * counts[index] / most));
            // Blue up to a hit in the first cache, and red from about a trip to memory.
            Drawing.fill(cell.gc(), Palette.blend(palette.accent(), palette.hot(), (index - 3) / 4.0),
                    new Rectangle(box.x + MARGIN + index * step, floor - height, Math.max(1, step - 1), height));
        }
    }

    private static String describe(long[] counts) {
        StringJoiner text = new StringJoiner("\n");
        for (int index = 0; index < counts.length; index++) {
            String from = Formats.count(index == 0 ? 0 : 1L << index);
            String count = Formats.count(counts[index]);
            if (counts[index] > 0) {
                text.add(index == counts.length - 1 ? Messages.get("spe.histogram.last", from, count)
                        : Messages.get("spe.histogram.bar", from, Formats.count((2L << index) - 1), count));
            }
        }
        return text.toString();
    }
}
