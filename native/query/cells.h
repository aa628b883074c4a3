/* For what builds on the views' tables: running a view, and reading its cells by name. */
#ifndef PL_QUERY_CELLS_H
#define PL_QUERY_CELLS_H

#include "query/request.h"
#include "query/table.h"

/* Runs another view of the request's report. It folds inlined functions as the request does, and
 * takes its selection unless `query` has one. */
struct pl_error *pl_request_view(const struct pl_request *request, struct pl_query query,
                                 struct pl_table **table);
/* The view `thread-times` with the busiest thread first; null if the report has no switches. */
struct pl_error *pl_request_thread_times(const struct pl_request *request,
                                         const struct pl_selection *selection,
                                         struct pl_table **table);

/* Of the selected data source, which must exist, with the column of Arm SPE's that is its cost. */
static inline const char *pl_request_source_name(const struct pl_request *request)
{
    return request->measure != PL_NONE ? request->selection.source
                                       : request->model->sources.items[request->source].name;
}

/* In seconds since the start of the recording. */
struct pl_stretch {
    double from;
    double to;
};

/* The part of the recording that is selected. */
struct pl_stretch pl_request_stretch(const struct pl_request *request);

/* The request's selection, as the start of another. */
static inline struct pl_selection pl_request_selection(const struct pl_request *request)
{
    struct pl_selection selection = request->selection;
    selection.size = sizeof selection;
    return selection;
}

static inline const char *pl_cell_text(const struct pl_table *table, uint32_t row,
                                       const char *column)
{
    return pl_table_text(table, row, pl_table_find_column(table, column));
}

static inline int64_t pl_cell_integer(const struct pl_table *table, uint32_t row,
                                      const char *column)
{
    return pl_table_integer(table, row, pl_table_find_column(table, column));
}

static inline double pl_cell_real(const struct pl_table *table, uint32_t row, const char *column)
{
    return pl_table_real(table, row, pl_table_find_column(table, column));
}

#endif
