/* Every measure of the selected operations, summed for each instruction, and the
 * columns that show such sums. */
#ifndef PL_QUERY_SPE_SUMS_H
#define PL_QUERY_SPE_SUMS_H

#include "query/request.h"
#include "query/spe/measures.h"
#include "query/table.h"

enum {
    /* Bucket N holds latencies of 2^N cycles up to twice that. The outer two are open-ended. */
    PL_LATENCY_BUCKETS = 12
};

struct pl_operation_sum {
    uint64_t count;
    uint64_t measures[PL_MEASURE_COUNT];
    uint64_t buckets[PL_LATENCY_COUNT][PL_LATENCY_BUCKETS];
};

struct pl_operation_leaf {
    uint32_t thread; /* PL_NONE unless threads are told apart */
    uint32_t frame;
    struct pl_operation_sum sum;
};

struct pl_operation_leaves {
    struct pl_operation_leaf *items;
    size_t count;
};

static inline bool pl_request_has_operations(const struct pl_request *request)
{
    return pl_source_has_operations(request->model, request->source);
}

/* Of the selected data source, whatever its measure. They last as long as the request. */
struct pl_error *pl_operation_leaves_get(struct pl_request *request, bool tells_threads_apart,
                                         const struct pl_operation_leaves **leaves);

void pl_operation_sum_add(struct pl_operation_sum *sum, const struct pl_operation_sum *part);

void pl_table_add_operation_columns(struct pl_table *table);
/* Null stands for zeros. */
void pl_table_put_operations(struct pl_table *table, const struct pl_operation_sum *sum);

#endif
