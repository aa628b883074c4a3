package org.pathline.ui.internal.report;

import java.util.List;
import java.util.Optional;

import org.pathline.core.Cancellation;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Report;
import org.pathline.core.Row;
import org.pathline.core.Selection;
import org.pathline.core.SourceRule;
import org.pathline.core.Table;
import org.pathline.core.View;

/** What a job needs to query a report: the session's state at the time of the request. */
public record Queries(Report report, Selection selection, boolean foldsInlined, int epoch,
        List<SourceRule> sourceRules, Cancellation cancellation) {
    /** A query that obeys the session's selection. */
    public Query of(View view) {
        return new Query(view).selection(selection).flag(Query.Flag.NO_INLINE, foldsInlined).sourceRules(sourceRules);
    }

    public Table run(Query query) throws PathlineException {
        return report.query(query, cancellation);
    }

    public Table run(View view) throws PathlineException {
        return run(of(view));
    }

    /** The function's row of the view "functions", if the selection has samples of it. */
    public Optional<Row> find(FunctionRef function) throws PathlineException {
        return run(of(View.FUNCTIONS).filter(function.name())).find(row -> function.matches(row, epoch));
    }

    /** The function's id now. 0 for null, and for one that is gone. */
    public int idOf(FunctionRef function) throws PathlineException {
        if (function == null) {
            return 0;
        }
        return function.epoch() == epoch ? function.id()
                : find(function).map(row -> (int) row.integer("function_id")).orElse(0);
    }
}
