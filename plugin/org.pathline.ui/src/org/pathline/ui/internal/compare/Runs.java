package org.pathline.ui.internal.compare;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import org.pathline.core.Comparison;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.report.Loader;
import org.pathline.ui.internal.report.Session;

/** The open reports of a comparison, and how they are compared. A side's first run holds its selection. */
final class Runs {
    private final List<Session> before;
    private final List<Session> after;
    private boolean isByShare;
    private boolean isTime = true;

    Runs(ComparisonInput input) {
        before = sessionsOf(input.before());
        after = sessionsOf(input.after());
    }

    private static List<Session> sessionsOf(List<Path> reports) {
        return reports.stream().map(Session::new).toList();
    }

    Stream<Session> all() {
        return Stream.concat(before.stream(), after.stream());
    }

    List<Session> before() {
        return before;
    }

    List<Session> after() {
        return after;
    }

    /** The one whose files and lines the comparison names, and whose loaders run its queries. */
    Session latest() {
        return after.get(after.size() - 1);
    }

    /** The listener hears when all are open, and of every change after that. */
    void open(Runnable listener, Consumer<PathlineException> onError) {
        all().forEach(session -> {
            session.listeners().add(() -> {
                if (isOpen()) {
                    listener.run();
                }
            });
            session.open(onError);
        });
    }

    boolean isOpen() {
        return all().allMatch(Session::isOpen);
    }

    boolean isByShare() {
        return isByShare;
    }

    void setByShare(boolean value) {
        isByShare = value;
    }

    /** Whether costs are seconds. Otherwise they are events. */
    boolean isTime() {
        return isTime;
    }

    void setTime(boolean value) {
        isTime = value;
    }

    Comparison comparison() {
        return new Comparison(runsOf(before), runsOf(after), isByShare);
    }

    private static List<Comparison.Run> runsOf(List<Session> side) {
        return side.stream().map(run -> new Comparison.Run(run.snapshot().report(), side.get(0).selection())).toList();
    }

    /** A query of the comparison as it stands now, for a loader of the latest run. */
    Loader.Work<Table> work(View view, UnaryOperator<Query> details) {
        Comparison comparison = comparison();
        return queries -> comparison.query(details.apply(queries.of(view)), queries.cancellation());
    }
}
