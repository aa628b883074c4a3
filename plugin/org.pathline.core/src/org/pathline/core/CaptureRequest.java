package org.pathline.core;

import java.nio.file.Path;
import java.time.Duration;

/** What to record. jni/tasks.c reads the fields by name. */
public final class CaptureRequest {
    /** In the order of enum pl_capture_scope. */
    public enum Scope {
        COMMAND, PROCESSES, SYSTEM
    }

    /** In the order of enum pl_call_graph. */
    public enum CallGraph {
        DEFAULT, NONE, FRAME_POINTERS, DWARF
    }

    private final String output;
    private int scope;
    private String[] command;
    private int[] pids;
    private String workingDirectory;
    private int rateHz;
    private int callGraph;
    private long durationNs;

    /** The capture must not exist yet. */
    public CaptureRequest(Path capture) {
        this.output = capture.toString();
    }

    public Path output() {
        return Path.of(output);
    }

    public CaptureRequest scope(Scope value) {
        scope = value.ordinal();
        return this;
    }

    public CaptureRequest command(String... words) {
        command = words.clone();
        return this;
    }

    public CaptureRequest pids(int... values) {
        pids = values.clone();
        return this;
    }

    public CaptureRequest workingDirectory(String folder) {
        workingDirectory = folder.isEmpty() ? null : folder;
        return this;
    }

    public CaptureRequest rateHz(int value) {
        rateHz = value;
        return this;
    }

    public CaptureRequest callGraph(CallGraph value) {
        callGraph = value.ordinal();
        return this;
    }

    /** Zero records until stopped. */
    public CaptureRequest duration(Duration value) {
        durationNs = value.toNanos();
        return this;
    }
}
