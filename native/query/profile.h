/* A selection, reduced to a cost for each stack. Every table about samples derives from it. */
#ifndef PL_QUERY_PROFILE_H
#define PL_QUERY_PROFILE_H

#include "query/cost.h"
#include "query/request.h"

/* The samples of one thread with one stack. */
struct pl_leaf {
    uint32_t thread;
    uint32_t stack;
    struct pl_cost cost;
};

/* A node of the prefix tree of stacks. What it calls follows it, up to the step `end`. */
struct pl_step {
    uint32_t frame;
    uint32_t end;
    struct pl_cost self;
    struct pl_cost total;
};

struct pl_profile {
    struct pl_whole whole;
    struct pl_leaf *leaves; /* in order of thread */
    uint32_t leaf_count;
    struct pl_step *steps; /* those with samples, of all threads together, depth first */
    uint32_t step_count;
};

/* The profile of any data source under the request's selection. It lasts as long as the request. */
struct pl_error *pl_profile_get(struct pl_request *request, uint32_t source,
                                const struct pl_profile **profile);
/* The same for those who do not read its leaves, which may then be without their threads. */
struct pl_error *pl_profile_get_steps(struct pl_request *request, uint32_t source,
                                      const struct pl_profile **profile);

#endif
