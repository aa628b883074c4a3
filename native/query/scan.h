/* Reads the selected rows of a stream of events, a segment at a time. */
#ifndef PL_QUERY_SCAN_H
#define PL_QUERY_SCAN_H

#include "query/request.h"

#define PL_COLUMN_BIT(column) (1u << (column))

/* Only the columns that were asked for are set. */
struct pl_batch {
    size_t count;
    uint64_t *columns[PL_SEGMENT_COLUMN_COUNT];
};

typedef struct pl_error *pl_batch_visitor(void *context, const struct pl_batch *batch);

/* `columns` is a set of PL_COLUMN_BITs. A row without a thread belongs to every thread, and one
 * without a core to every core, unless it is a sample. `stream` may be a pl_measured_stream. */
struct pl_error *pl_scan(const struct pl_request *request, enum pl_stream_kind kind,
                         uint32_t stream, unsigned columns, pl_batch_visitor *visit, void *context);

/* Whether each thread of the model is selected; null if the selection names none. */
struct pl_error *pl_select_threads(const struct pl_request *request, struct pl_arena *arena,
                                   bool **has_thread);

#endif
