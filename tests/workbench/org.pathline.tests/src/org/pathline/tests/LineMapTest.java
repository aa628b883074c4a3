package org.pathline.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.stream.IntStream;

import org.junit.Test;
import org.pathline.ui.internal.source.LineMap;

/** Where lines go when a file is edited. */
public class LineMapTest {
    private static final List<String> PROFILED =
            List.of("int total = 0;", "for (;;) {", "total += weigh(item);", "count++;", "}");

    private static List<Integer> places(String... edited) {
        LineMap map = LineMap.between(PROFILED, List.of(edited));
        return IntStream.rangeClosed(1, PROFILED.size()).map(map::place).boxed().toList();
    }

    @Test
    public void layoutIsNoEdit() {
        assertTrue(LineMap.between(PROFILED, List.of("int total=0;", "for (;;) {", "\ttotal += weigh(item);  ",
                "count++;", "}", "")) == LineMap.SAME);
    }

    @Test
    public void anEditedLineGoesToItsLikenessAndADeletedOneNowhere() {
        assertEquals(List.of(1, 2, 4, 0, 5),
                places("int total = 0;", "for (;;) {", "log();", "total += weigh(cached);", "}"));
        assertEquals(List.of(0, 0, 0, 0, 0), places());
    }

    @Test
    public void aDeletedLineOpensWhereItWas() {
        LineMap map = LineMap.between(PROFILED, List.of("// new", "int total = 0;", "for (;;) {", "count++;", "}"));
        assertEquals(List.of(2, 3, 4, 4, 5, 6),
                IntStream.of(1, 2, 3, 4, 5, 99).map(map::nearestPlace).boxed().toList());
        assertEquals(List.of(1, 1, 2, 4), IntStream.of(1, 2, 3, 4).map(map::origin).boxed().toList());
    }
}
