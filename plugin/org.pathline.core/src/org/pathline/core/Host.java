package org.pathline.core;

import java.util.Optional;

import org.pathline.core.internal.Native;

/** The machine that Eclipse runs on. */
public final class Host {
    private Host() {
    }

    /** Why Pathline cannot work here at all, if that is so. It loads the native library, and so may block. */
    public static Optional<PathlineException> obstacle() {
        try {
            Native.get();
            return Optional.empty();
        } catch (PathlineException e) {
            return Optional.of(e);
        }
    }
}
