package org.pathline.core;

import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import org.pathline.core.internal.Handle;
import org.pathline.core.internal.Native;

/** An open .plr. Any number of threads may query it at once. */
public final class Report implements AutoCloseable {
    private final Handle handle;
    private final Queue<Cancellation> running = new ConcurrentLinkedQueue<>();

    public Report(Path path) throws PathlineException {
        handle = new Handle(Native.get().openReport(FileNames.check(path.toString())));
    }

    public Table query(Query query, Cancellation cancellation) throws PathlineException {
        Native library = Native.get();
        Handle token = cancellation.attach();
        running.add(cancellation);
        try {
            return Table.take(library.runQuery(handle.value(), query, library.program(), token.value()),
                    query.order());
        } finally {
            running.remove(cancellation);
            cancellation.detach(token);
        }
    }

    /** Writes the query's selection. A failure leaves the file as it was. */
    public void export(Query query, ExportFormat format, Path file, Cancellation cancellation)
            throws PathlineException {
        Handle token = cancellation.attach();
        try {
            Native.get().exportReport(handle.value(), query, format.ordinal(), file.toString(), token.value());
        } finally {
            cancellation.detach(token);
        }
    }

    long handle() {
        return handle.value();
    }

    /** Cancels the queries under way. The last of them frees the report. */
    @Override
    public void close() {
        handle.close();
        running.forEach(Cancellation::request);
    }
}
