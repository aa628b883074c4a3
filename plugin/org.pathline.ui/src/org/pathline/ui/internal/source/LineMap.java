package org.pathline.ui.internal.source;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import org.eclipse.compare.rangedifferencer.IRangeComparator;
import org.eclipse.compare.rangedifferencer.RangeDifference;
import org.eclipse.compare.rangedifferencer.RangeDifferencer;

/** Where the lines of a profiled file are after it has been edited. Lines count from 1, and 0 is none. */
public final class LineMap {
    /** For a file that has not changed. */
    public static final LineMap SAME = new LineMap(null, new BitSet());
    /** Indentation is no change, and the report and the editor may decode other characters differently. */
    private static final Pattern INSIGNIFICANT = Pattern.compile("[^!-~]+");
    private static final int MOST_CANDIDATES = 50;
    private static final double LEAST_LIKENESS = 0.5;

    /** By the line before. Null maps each to itself. */
    private final int[] places;
    private final BitSet edited;

    private LineMap(int[] places, BitSet edited) {
        this.places = places;
        this.edited = edited;
    }

    private record Lines(List<String> texts) implements IRangeComparator {
        static Lines of(List<String> lines) {
            List<String> texts = lines.stream().map(line -> INSIGNIFICANT.matcher(line).replaceAll("")).toList();
            int end = texts.size();
            while (end > 0 && texts.get(end - 1).isEmpty()) {
                end--;
            }
            return new Lines(texts.subList(0, end));
        }

        @Override
        public int getRangeCount() {
            return texts.size();
        }

        @Override
        public boolean rangesEqual(int index, IRangeComparator other, int otherIndex) {
            return texts.get(index).equals(((Lines) other).texts().get(otherIndex));
        }

        @Override
        public boolean skipRangeComparison(int length, int maxLength, IRangeComparator other) {
            return false;
        }
    }

    public static LineMap between(List<String> profiled, List<String> current) {
        Lines before = Lines.of(profiled);
        Lines after = Lines.of(current);
        if (before.equals(after)) {
            return SAME;
        }
        LineMap map = new LineMap(new int[before.getRangeCount() + 1], new BitSet());
        for (RangeDifference range : RangeDifferencer.findRanges(before, after)) {
            if (range.kind() == RangeDifference.NOCHANGE) {
                for (int index = 0; index < range.leftLength(); index++) {
                    map.places[range.leftStart() + index + 1] = range.rightStart() + index + 1;
                }
            } else {
                map.edited.set(range.leftStart() + 1, range.leftEnd() + 1);
                map.pairUp(range, before.texts(), after.texts());
            }
        }
        return map;
    }

    /** Gives each changed line to the new one that is most like it, in order. One that is like none is gone. */
    private void pairUp(RangeDifference range, List<String> before, List<String> after) {
        int next = range.rightStart();
        for (int old = range.leftStart(); old < range.leftEnd(); old++) {
            int best = -1;
            double bestLikeness = LEAST_LIKENESS;
            for (int index = next; index < Math.min(range.rightEnd(), next + MOST_CANDIDATES); index++) {
                double likeness = likeness(before.get(old), after.get(index));
                if (likeness > bestLikeness) {
                    best = index;
                    bestLikeness = likeness;
                }
            }
            places[old + 1] = best + 1;
            next = Math.max(next, best + 1);
        }
    }

    /** The share of the longer text that the two start or end with. */
    private static double likeness(String left, String right) {
        int shorter = Math.min(left.length(), right.length());
        int start = 0;
        while (start < shorter && left.charAt(start) == right.charAt(start)) {
            start++;
        }
        int end = 0;
        while (start + end < shorter
                && left.charAt(left.length() - 1 - end) == right.charAt(right.length() - 1 - end)) {
            end++;
        }
        return (start + end) / (double) Math.max(1, Math.max(left.length(), right.length()));
    }

    /** Where a profiled line is now. */
    public int place(int line) {
        if (places == null) {
            return line;
        }
        return line > 0 && line < places.length ? places[line] : 0;
    }

    /** Likewise, but a line that is gone is just after the last one before it that is left. */
    public int nearestPlace(int line) {
        if (places == null || place(line) > 0) {
            return Math.max(1, place(line));
        }
        return Arrays.stream(places).limit(Math.max(0, line)).max().orElse(0) + 1;
    }

    /** The profiled line that a line of today was, or else the last one before it. */
    public int origin(int line) {
        if (places == null) {
            return line;
        }
        return IntStream.range(1, places.length).filter(old -> places[old] > 0 && places[old] <= line).max().orElse(1);
    }

    public boolean isEdited(int profiledLine) {
        return edited.get(Math.max(0, profiledLine));
    }
}
