package org.pathline.core;

import java.util.Arrays;
import java.util.List;

/** The samples that a query looks at. An empty list sets no condition. jni/queries.c reads the fields by name. */
public final class Selection {
    /** Every sample of the first data source. */
    public static final Selection ALL = new Selection(null, new int[0], new int[0], new int[0], 0, 0, null);

    private final String source;
    private final int[] pids;
    private final int[] tids;
    private final int[] cpus;
    private final long fromNs;
    private final long toNs;
    private final String span;
    private final long spanMinNs;
    private final long spanCount;

    /** The annotated spans whose names fit a pattern and that last long enough; of those the longest, or 0 for all. */
    public record Spans(String pattern, long minNs, long count) {
    }

    private Selection(String source, int[] pids, int[] tids, int[] cpus, long fromNs, long toNs, Spans spans) {
        this.source = source;
        this.pids = pids;
        this.tids = tids;
        this.cpus = cpus;
        this.fromNs = fromNs;
        this.toNs = toNs;
        span = spans == null ? null : spans.pattern();
        spanMinNs = spans == null ? 0 : spans.minNs();
        spanCount = spans == null ? 0 : spans.count();
    }

    /** Null for the first that has samples. */
    public String source() {
        return source;
    }

    public Selection withSource(String name) {
        return new Selection(name, pids, tids, cpus, fromNs, toNs, spans());
    }

    public Selection withProcesses(int... ids) {
        return new Selection(source, ids.clone(), new int[0], cpus, fromNs, toNs, spans());
    }

    public Selection withThreads(int... ids) {
        return new Selection(source, new int[0], ids.clone(), cpus, fromNs, toNs, spans());
    }

    public Selection withCores(int... ids) {
        return new Selection(source, pids, tids, ids.clone(), fromNs, toNs, spans());
    }

    /** Nanoseconds since the start of the capture. An end of 0 is the capture's. */
    public Selection withRange(long from, long to) {
        return new Selection(source, pids, tids, cpus, from, to, spans());
    }

    /** Only the times inside these; null for any time. */
    public Selection withSpans(Spans spans) {
        return new Selection(source, pids, tids, cpus, fromNs, toNs, spans);
    }

    /** Null if there is no such condition. */
    public Spans spans() {
        return span == null ? null : new Spans(span, spanMinNs, spanCount);
    }

    /** The same data source, without any other condition. */
    public Selection widened() {
        return ALL.withSource(source);
    }

    public boolean isNarrowed() {
        return pids.length + tids.length + cpus.length > 0 || hasRange() || span != null;
    }

    public boolean hasRange() {
        return fromNs != 0 || toNs != 0;
    }

    public List<Integer> processes() {
        return Arrays.stream(pids).boxed().toList();
    }

    public List<Integer> threads() {
        return Arrays.stream(tids).boxed().toList();
    }

    public List<Integer> cores() {
        return Arrays.stream(cpus).boxed().toList();
    }

    public long fromNs() {
        return fromNs;
    }

    public long toNs() {
        return toNs;
    }
}
