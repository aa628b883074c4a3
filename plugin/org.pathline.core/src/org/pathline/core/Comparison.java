package org.pathline.core;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import org.pathline.core.internal.Handle;
import org.pathline.core.internal.Native;

/** Runs before and after a change; docs/compare.md lists its views. jni/exports.c reads the fields by name. */
public final class Comparison {
    private static final int PL_COMPARE_BY_SHARE = 1;

    private final long[] reports;
    private final Selection[] selections;
    private final int beforeCount;
    private final int flags;

    /** Its report must stay open while the comparison is in use. */
    public record Run(Report report, Selection selection) {
    }

    public Comparison(List<Run> before, List<Run> after, boolean isByShare) {
        List<Run> runs = Stream.concat(before.stream(), after.stream()).toList();
        reports = runs.stream().mapToLong(run -> run.report().handle()).toArray();
        selections = runs.stream().map(Run::selection).toArray(Selection[]::new);
        beforeCount = before.size();
        flags = isByShare ? PL_COMPARE_BY_SHARE : 0;
    }

    /** The query's own selection is ignored. */
    public Table query(Query query, Cancellation cancellation) throws PathlineException {
        Handle token = cancellation.attach();
        try {
            return Table.take(Native.get().compare(this, query, token.value()), query.order());
        } finally {
            cancellation.detach(token);
        }
    }

    /** A failure leaves the file as it was. */
    public void export(Query query, ExportFormat format, Path file, Cancellation cancellation)
            throws PathlineException {
        Handle token = cancellation.attach();
        try {
            Native.get().exportComparison(this, query, format.ordinal(), file.toString(), token.value());
        } finally {
            cancellation.detach(token);
        }
    }
}
