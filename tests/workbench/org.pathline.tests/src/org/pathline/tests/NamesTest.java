package org.pathline.tests;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.pathline.ui.internal.Names;

/** How C++ names shrink. */
public class NamesTest {
    private static String fit(String name, int characters) {
        return Names.fit(name, form -> form.length() <= characters);
    }

    @Test
    public void theFunctionsOwnNameGoesLast() {
        String name = "std::map<std::string, int>::find(void (*)(int)) const";
        assertEquals(name, fit(name, 100));
        assertEquals("std::map<std::string, int>::find", fit(name, 40));
        assertEquals("std::map<…>::find", fit(name, 20));
        assertEquals("map<…>::find", fit(name, 12));
        assertEquals("find", fit(name, 2));
    }

    @Test
    public void bracketsThatAreNoParametersStay() {
        assertEquals("Less::operator()", fit("Less::operator()(int, int) const", 20));
        assertEquals("Key::operator<", fit("Key::operator<(Key const&)", 20));
        assertEquals("(anonymous namespace)::step", fit("(anonymous namespace)::step(int)", 28));
        assertEquals("step", fit("(anonymous namespace)::step", 10));
        assertEquals("odd)", fit("odd)", 2));
    }
}
