package org.pathline.core;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import org.pathline.core.internal.Handle;
import org.pathline.core.internal.Native;

/** Ends the queries that were given it, from any thread and without waiting. */
public final class Cancellation {
    private final Set<Handle> tokens = new HashSet<>();
    private boolean requested;

    public synchronized void request() {
        requested = true;
        for (Handle token : tokens) {
            CompletableFuture.runAsync(() -> signal(token));
        }
    }

    public synchronized boolean isRequested() {
        return requested;
    }

    private static void signal(Handle token) {
        try {
            Native.get().requestCancel(token.value());
        } catch (PathlineException expected) {
            // The query ended first, and closed its token.
        }
    }

    /** Makes a native token that follows this cancellation until it is detached. */
    Handle attach() throws PathlineException {
        Handle token = new Handle(Native.get().createCancel());
        synchronized (this) {
            tokens.add(token);
        }
        if (isRequested()) {
            signal(token);
        }
        return token;
    }

    synchronized void detach(Handle token) {
        tokens.remove(token);
        token.close();
    }
}
