package org.pathline.core;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What "record -e" takes: a counter's name, and after how many events a sample is taken, or "" to only count. */
public record ChosenEvent(String name, String every) {
    public static final String SPE = "spe";

    public static ChosenEvent of(String text) {
        int at = text.lastIndexOf('@');
        return at < 0 ? new ChosenEvent(text, "") : new ChosenEvent(text.substring(0, at), text.substring(at + 1));
    }

    public String text() {
        return every.isEmpty() ? name : name + "@" + every;
    }

    public boolean isSpe() {
        return name.equalsIgnoreCase(SPE) || name.startsWith(SPE + "/");
    }

    /** The name that the target lists it under. */
    public String counter() {
        return isSpe() ? SPE : name;
    }

    public ChosenEvent every(String threshold) {
        return new ChosenEvent(name, threshold);
    }

    private Stream<String> speTerms() {
        return Arrays.stream(name.substring(SPE.length()).split("[/,]")).filter(term -> !term.isEmpty());
    }

    /** The value of one of SPE's filters, or "". */
    public String speTerm(String key) {
        return speTerms().filter(term -> term.startsWith(key + "=")).map(term -> term.substring(key.length() + 1))
                .findFirst().orElse("");
    }

    /** An empty value removes the filter. */
    public ChosenEvent withSpeTerm(String key, String value) {
        String terms = Stream.concat(speTerms().filter(term -> !term.startsWith(key + "=")),
                value.isEmpty() ? Stream.empty() : Stream.of(key + "=" + value)).collect(Collectors.joining(","));
        return new ChosenEvent(terms.isEmpty() ? SPE : SPE + "/" + terms, every);
    }
}
