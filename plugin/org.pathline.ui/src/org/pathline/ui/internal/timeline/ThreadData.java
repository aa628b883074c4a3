package org.pathline.ui.internal.timeline;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.report.Queries;

/** What was loaded for the processes and threads in view. */
final class ThreadData {
    private Map<Subject, Stripe> stripes = Map.of();
    private Map<Subject, Row> times = Map.of();
    private Table waits = Table.EMPTY;
    private Map<Long, List<Row>> waitsByThread = Map.of();

    /** A process or a thread, by the column "id". */
    record Subject(boolean isProcess, long id) {
    }

    /** Rows of the view "thread-states". */
    record Stripe(Axis.Bins bins, List<Row> rows) {
    }

    /** The rows that are wanted, the bins of the view, and the range that their figures are about. */
    record Order(int[] pids, int[] tids, Axis.Bins bins, Span focus) {
        /** Its result goes to {@link ThreadData#take} on the user interface's thread. */
        ThreadData load(Queries queries) throws PathlineException {
            ThreadData data = new ThreadData();
            data.stripes = new HashMap<>();
            data.times = new HashMap<>();
            Selection base = queries.selection();
            if (pids.length > 0) {
                read(queries, base.withProcesses(pids), true, data);
            }
            if (tids.length > 0) {
                read(queries, base.withThreads(tids), false, data);
            }
            return data;
        }

        private void read(Queries queries, Selection selection, boolean isProcess, ThreadData data)
                throws PathlineException {
            Table states = queries
                    .run(bins.query(queries, View.THREAD_STATES, selection).flag(Query.Flag.MERGE_THREADS, isProcess));
            for (int first = 0; first < states.size(); first += bins.count()) {
                data.stripes.put(new Subject(isProcess, states.get(first).integer("id")),
                        new Stripe(bins, states.subList(first, first + bins.count())));
            }
            queries.run(Axis.Bins.whole(focus).query(queries, View.THREAD_TIMES, selection)
                    .flag(Query.Flag.MERGE_THREADS, isProcess))
                    .forEach(row -> data.times.put(new Subject(isProcess, row.integer("id")), row));
        }
    }

    void take(ThreadData loaded) {
        stripes = loaded.stripes;
        times = loaded.times;
    }

    void setWaits(Table value) {
        waits = value;
        waitsByThread = value.stream().collect(Collectors.groupingBy(wait -> wait.integer("id")));
    }

    Optional<Stripe> stripeOf(Subject subject) {
        return Optional.ofNullable(stripes.get(subject));
    }

    /** Its row of the view "thread-times" over the focus. */
    Optional<Row> timesOf(Subject subject) {
        return Optional.ofNullable(times.get(subject));
    }

    /** Longest first. */
    Table waits() {
        return waits;
    }

    List<Row> waitsOf(Subject subject) {
        return subject.isProcess() ? List.of() : waitsByThread.getOrDefault(subject.id(), List.of());
    }
}
