package org.pathline.core.internal;

import java.lang.ref.Cleaner;

import org.pathline.core.PathlineException;

/** Owns one native object. Closing twice is harmless, and the cleaner only catches leaks. */
public final class Handle implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    private final long value;
    private final Cleaner.Cleanable cleanable;

    public Handle(long value) throws PathlineException {
        Native library = Native.get();
        this.value = value;
        this.cleanable = CLEANER.register(this, () -> library.close(value));
    }

    public long value() {
        return value;
    }

    @Override
    public void close() {
        Native.checkThread();
        cleanable.clean();
    }
}
