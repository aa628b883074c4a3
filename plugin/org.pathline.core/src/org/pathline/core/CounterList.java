package org.pathline.core;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;

import org.pathline.core.internal.Native;

/** A target's counters, in their groups. The rows are those of pl_target_list_counters. */
public final class CounterList {
    public static final CounterList EMPTY = new CounterList(Table.EMPTY);
    /** The agent's group of events that every kind of core counts. Each kind's own is "CPU NAME". */
    private static final String ALL_CORES = "CPU";

    private final Map<String, List<Row>> groups = new LinkedHashMap<>();
    private final Map<String, Row> byName = new LinkedHashMap<>();

    private final Map<String, List<Row>> byAlias = new HashMap<>();

    public CounterList(Table counters) {
        for (Row row : counters) {
            groups.computeIfAbsent(row.text("group"), group -> new ArrayList<>()).add(row);
            if (row.hasValue("alias")) {
                byAlias.computeIfAbsent(row.text("alias"), alias -> new ArrayList<>()).add(row);
            }
            byName.putIfAbsent(row.text("name").toLowerCase(Locale.ROOT), row);
        }
    }

    /** The ready-made charts, with the columns of pl_snippets_list. */
    public static Table snippets() throws PathlineException {
        return Table.take(Native.get().listSnippets(), null);
    }

    public int size() {
        return byName.size();
    }

    public List<String> groups() {
        return List.copyOf(groups.keySet());
    }

    public List<Row> in(String group) {
        return Collections.unmodifiableList(groups.getOrDefault(group, List.of()));
    }

    /** Letter case does not matter, and * and ? match several. So may an alias, on each kind of core. */
    public List<Row> find(String name) {
        String key = name.toLowerCase(Locale.ROOT);
        if (!key.contains("*") && !key.contains("?")) {
            return byName.containsKey(key) ? List.of(byName.get(key))
                    : List.copyOf(byAlias.getOrDefault(key, List.of()));
        }
        Predicate<String> matches = Pattern
                .compile(Pattern.quote(key).replaceAll("\\*+", "\\\\E.*\\\\Q").replace("?", "\\E.\\Q"))
                .asMatchPredicate();
        return byName.keySet().stream().filter(matches).map(byName::get).toList();
    }

    /** Whether it is listed, or is a code for counters that are: "r1b", or gatord's "SET_cnt:0x1b". */
    public boolean offers(ChosenEvent event) {
        String name = event.counter();
        String listed = name.matches("r\\p{XDigit}+") ? "cycles"
                : name.replaceFirst("_cnt\\d*:0x\\p{XDigit}+$", "_cnt:*").replaceFirst("/.*(=|(?<=/)r\\p{XDigit}+$).*",
                        "/*");
        return !find(name).isEmpty() || !find(listed).isEmpty();
    }

    /** How many of the group count at once; nothing for any number. */
    public OptionalLong slots(String group) {
        return in(group).stream().filter(row -> row.hasValue("slots")).mapToLong(row -> row.integer("slots")).max();
    }

    /** Negative when the events have to take turns. An event for every core takes a slot on each kind. */
    public OptionalLong slotsLeft(String group, List<ChosenEvent> events) {
        OptionalLong slots = slots(group);
        if (slots.isEmpty()) {
            return slots;
        }
        long left = slots.getAsLong() - taken(group, events) - (isOneKindOfCore(group) ? taken(ALL_CORES, events) : 0);
        if (group.equals(ALL_CORES)) {
            for (String kind : groups.keySet().stream().filter(CounterList::isOneKindOfCore).toList()) {
                left = Math.min(left, slotsLeft(kind, events).orElse(left));
            }
        }
        return OptionalLong.of(left);
    }

    private static boolean isOneKindOfCore(String group) {
        return group.startsWith(ALL_CORES + " ");
    }

    private long taken(String group, List<ChosenEvent> events) {
        long taken = 0;
        for (ChosenEvent event : events) {
            List<Row> rows = find(event.counter());
            boolean isRawCode = rows.isEmpty() && (group.equals(ALL_CORES) ? event.name().matches("(?i)r\\p{XDigit}+")
                    : group.endsWith(" " + event.name().replaceFirst("/.*", "")));
            taken += isRawCode ? 1
                    : rows.stream().filter(row -> row.text("group").equals(group) && takesSlot(row)).count();
        }
        return taken;
    }

    /** Cores have a counter of their own for cycles. */
    private static boolean takesSlot(Row counter) {
        String group = counter.text("group");
        boolean isOfCores = group.equals(ALL_CORES) || isOneKindOfCore(group);
        return counter.hasValue("slots") && !(isOfCores && counter.text("name").matches("(.*/)?(cpu[-_])?cycles"));
    }
}
