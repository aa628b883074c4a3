package org.pathline.core;

import java.nio.file.Path;

/** Which recording to analyse, and with which images. jni/tasks.c reads the fields by name. */
public final class AnalysisRequest {
    private static final int PL_ANALYSIS_FOLLOW = 16;

    private final String input;
    private final String output;
    private String[] images;
    private String sysroot;
    private String kallsyms;
    private int flags;

    /** The report must not exist yet. */
    public AnalysisRequest(Path recording, Path report) {
        this.input = recording.toString();
        this.output = report.toString();
    }

    public Path input() {
        return Path.of(input);
    }

    public Path output() {
        return Path.of(output);
    }

    /** ELF files, or trees to search for them. */
    public AnalysisRequest images(String... paths) {
        images = paths.clone();
        return this;
    }

    public AnalysisRequest sysroot(String folder) {
        sysroot = folder.isEmpty() ? null : folder;
        return this;
    }

    /** Keeps pace with a capture that is being recorded, and ends when that does. */
    public AnalysisRequest follow() {
        flags |= PL_ANALYSIS_FOLLOW;
        return this;
    }

    public boolean follows() {
        return (flags & PL_ANALYSIS_FOLLOW) != 0;
    }

    public AnalysisRequest kallsyms(String file) {
        kallsyms = file.isEmpty() ? null : file;
        return this;
    }
}
