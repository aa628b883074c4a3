package org.pathline.core;

import java.nio.file.Path;

import org.pathline.core.CaptureSettings.Key;

/** Settings, with what one use of them needs besides. jni/captures.c reads the fields by name. */
public final class CaptureRequest {
    private final String[] settings;
    private final String[] images;
    private final String target;
    private String output;
    private String token;
    private String askpass;

    public CaptureRequest(CaptureSettings settings) {
        this.settings = settings.keysAndValues();
        images = settings.all(Key.IMAGE).toArray(String[]::new);
        target = settings.get(Key.TARGET);
    }

    String target() {
        return target;
    }

    /** The capture to create, which must not exist yet. */
    public CaptureRequest output(Path capture) {
        output = capture.toString();
        return this;
    }

    /** Of a listening agent. An empty one takes PATHLINE_TOKEN. */
    public CaptureRequest token(String value) {
        token = value.isEmpty() ? null : value;
        return this;
    }

    /** The program that answers the questions of ssh and sudo. */
    public CaptureRequest askpass(Path program) {
        askpass = program.toString();
        return this;
    }
}
