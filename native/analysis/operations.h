/* Stores the operations of a source's SPE trace, each under the mappings and the thread of its
 * time. They have no stacks, and come in millions, so they bypass the unwinder. */
#ifndef PL_ANALYSIS_OPERATIONS_H
#define PL_ANALYSIS_OPERATIONS_H

#include "analysis/analysis.h"
#include "analysis/stacks.h"
#include "analysis/tracker.h"

/* What it shares with the pass over the other events. */
struct pl_operation_site {
    struct pl_analysis *analysis;
    struct pl_tracker *tracker;
    struct pl_stacks *stacks;
    bool *has_time;
    uint64_t *now_ns; /* no row is earlier than the one before */
};

struct pl_operations;

struct pl_error *pl_operations_create(struct pl_operation_site site,
                                      struct pl_operations **operations);
/* Accepts null. */
void pl_operations_destroy(struct pl_operations *operations);

/* Call it before the pass takes each event: it stores the operations that come earlier. */
struct pl_error *pl_operations_precede(struct pl_operations *operations,
                                       const struct pl_event *event);
/* Stores those before `until_ns`, and hands all that wait to the writer. */
struct pl_error *pl_operations_flush(struct pl_operations *operations, uint64_t until_ns);
/* Stores the rest and the variables that were touched, and warns of what was lost. */
struct pl_error *pl_operations_finish(struct pl_operations *operations);

#endif
