/* Interns stacks in the report's prefix tree. */
#ifndef PL_ANALYSIS_STACKS_H
#define PL_ANALYSIS_STACKS_H

#include "base/map.h"
#include "base/thread.h"
#include "report/model.h"

enum {
    PL_RECENT_PATHS = 64
};

struct pl_path_step {
    uint32_t frame;
    uint32_t node;
};

/* Start from a zeroed one with `model` and `pool` set. */
struct pl_stacks {
    struct pl_model *model;
    struct pl_pool *pool;
    struct pl_job_group job;     /* while one runs, the tree and the model's stacks are its own */
    struct pl_map nodes_by_step; /* by parent and frame, for all but each node's first child */
    PL_VECTOR(uint32_t) first_children;
    PL_VECTOR(struct pl_path_step) recent[PL_RECENT_PATHS]; /* each thread's last, root first */
};

void pl_stacks_deinit(struct pl_stacks *stacks);

/* `frames` has the leaf first; `*node` is the leaf's. This one is for the job. */
struct pl_error *pl_stacks_add(struct pl_stacks *stacks, uint32_t thread, const uint32_t *frames,
                               size_t count, uint32_t *node);
/* Waits for the job, and adds. */
struct pl_error *pl_stacks_intern(struct pl_stacks *stacks, const uint32_t *frames, size_t count,
                                  uint32_t *node);

#endif
