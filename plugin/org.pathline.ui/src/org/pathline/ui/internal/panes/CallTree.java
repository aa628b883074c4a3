package org.pathline.ui.internal.panes;

import java.util.List;
import java.util.Set;

import org.pathline.core.Order;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Table;
import org.pathline.core.View;
import org.pathline.ui.internal.report.Queries;

/** What decides the nodes of a call tree. Node ids hold for one such tree and one selection. */
record CallTree(boolean isBottomUp, boolean mergesThreads, String filter) {
    static final long ROOT = 0;

    Query query(Queries queries, View view) {
        return queries.of(view).flag(Query.Flag.BOTTOM_UP, isBottomUp).flag(Query.Flag.MERGE_THREADS, mergesThreads);
    }

    /** The costliest path below a node, or that from the root to a function if its id is not 0. */
    List<Long> hottestPath(Queries queries, long node, int function) throws PathlineException {
        Query query = query(queries, View.CALL_PATHS).flag(Query.Flag.HOTTEST_PATH, true).filter(filter);
        return queries.run(query.node(node).function(function)).stream().map(row -> row.integer("node")).toList();
    }

    /** Only the rows that are in view, so that the size of the whole tree costs nothing. */
    Table rows(Queries queries, Set<Long> expanded, Order order) throws PathlineException {
        return queries.run(query(queries, View.CALL_PATHS).depth(1).expanded(expanded).filter(filter).order(order));
    }
}
