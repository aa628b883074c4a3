/* Running a view on behalf of another. */
#include "query/cells.h"

#include "query/timeline/series.h"

struct pl_error *pl_request_view(const struct pl_request *request, struct pl_query query,
                                 struct pl_table **table)
{
    struct pl_selection selection = pl_request_selection(request);
    query.size = sizeof query;
    query.flags |= request->query.flags & PL_QUERY_NO_INLINE;
    if (!query.selection || query.selection == &request->selection)
        query.selection = &selection;
    return pl_query_run(request->report, &query, request->cancel, table);
}

struct pl_error *pl_request_thread_times(const struct pl_request *request,
                                         const struct pl_selection *selection,
                                         struct pl_table **table)
{
    struct pl_query query = {.view = PL_VIEW_THREAD_TIMES, .selection = selection};
    struct pl_error *error = pl_request_view(request, query, table);
    if (error && pl_error_code(error) == PL_ERROR_NOT_FOUND) {
        pl_error_destroy(error);
        *table = NULL;
        return NULL;
    }
    return error ? error : pl_table_sort(*table, pl_table_find_column(*table, "running"), true);
}

struct pl_stretch pl_request_stretch(const struct pl_request *request)
{
    uint64_t to_ns = pl_duration_ns(request->model);
    if (request->selection.to_ns)
        to_ns = PL_MIN(to_ns, request->selection.to_ns);
    return (struct pl_stretch){(double)PL_MIN(request->selection.from_ns, to_ns) / PL_NS_PER_SECOND,
                               (double)to_ns / PL_NS_PER_SECOND};
}
