package org.pathline.core;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A request for one view; struct pl_query explains the fields, and jni/queries.c reads them by name. */
public final class Query {
    /** In the order of the bits of enum pl_query_flag. */
    public enum Flag {
        NO_INLINE, BOTTOM_UP, MERGE_THREADS, HOTTEST_PATH, ALL_SOURCES, BY_CORE, NO_INSTANCES
    }

    private final int view;
    private int flags;
    private Selection selection = Selection.ALL;
    private int function;
    private String file;
    private String filter;
    private long node;
    private long[] expanded;
    private int depth;
    private int limit;
    private double minPercent;
    private String[] sourceRules;
    private String[] series;
    private int bins;
    private Order order;

    public Query(View view) {
        this.view = view.ordinal();
    }

    public Query flag(Flag flag, boolean isSet) {
        int bit = 1 << flag.ordinal();
        flags = isSet ? flags | bit : flags & ~bit;
        return this;
    }

    public Query selection(Selection value) {
        selection = value;
        return this;
    }

    public Query function(int id) {
        function = id;
        return this;
    }

    public Query file(String path) {
        file = path.isEmpty() ? null : path;
        return this;
    }

    public Query filter(String text) {
        filter = text.isEmpty() ? null : text;
        return this;
    }

    public Query node(long id) {
        node = id;
        return this;
    }

    public Query expanded(Set<Long> nodes) {
        expanded = nodes.stream().mapToLong(Long::longValue).toArray();
        return this;
    }

    public Query depth(int levels) {
        depth = levels;
        return this;
    }

    public Query limit(int boxes) {
        limit = boxes;
        return this;
    }

    public Query minPercent(double percent) {
        minPercent = percent;
        return this;
    }

    public Query sourceRules(List<SourceRule> rules) {
        sourceRules = rules.stream().flatMap(rule -> Stream.of(rule.from(), rule.to())).toArray(String[]::new);
        return this;
    }

    /** Names or expressions. */
    public Query series(List<String> texts) {
        series = texts.toArray(String[]::new);
        return this;
    }

    public Query bins(int count) {
        bins = count;
        return this;
    }

    /** Null keeps the view's own order. */
    public Query order(Order value) {
        order = value;
        return this;
    }

    Order order() {
        return order;
    }
}
