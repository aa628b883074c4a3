/* Interns stacks in the report's prefix tree. */
#ifndef PL_ANALYSIS_STACKS_H
#define PL_ANALYSIS_STACKS_H

#include "base/thread.h"
#include "report/model.h"

enum {
    PL_RECENT_PATHS = 64,
    /* Bytes between what two threads keep writing to, lest their cores fight over a cache line. */
    PL_CORES_APART = 128,
};

/* A frame of a stack, with the hash of all that leads from the root to it. */
struct pl_path_step {
    uint32_t frame;
    uint32_t hash;
};

/* The last stack of a thread, root first. */
struct pl_recent_path {
    PL_VECTOR(struct pl_path_step) steps;
    PL_VECTOR(uint32_t) nodes;
};

struct pl_announced_stack {
    uint32_t recent; /* which path it shares its first frames with */
    uint32_t shared;
    uint32_t depth;
};

/* Start from a zeroed one with `model` and `pool` set. */
struct pl_stacks {
    struct pl_model *model;
    struct pl_pool *pool;
    struct pl_job_group job; /* while one runs, the tree and the model's stacks are its own */
    char own_cache_lines[PL_CORES_APART];
    struct pl_stack_slot *slots;
    unsigned slot_bits;

    PL_VECTOR(struct pl_announced_stack) announced;
    PL_VECTOR(struct pl_path_step) steps; /* of those, less what they share */
    PL_VECTOR(uint32_t) leaves;
    struct pl_recent_path recent[PL_RECENT_PATHS];
};

void pl_stacks_deinit(struct pl_stacks *stacks);

/* These two are for the job. `frames` has the leaf first, and at least that. */
struct pl_error *pl_stacks_announce(struct pl_stacks *stacks, uint32_t thread,
                                    const uint32_t *frames, size_t count);
/* Adds the announced stacks, and puts the node of each one's leaf into `leaves`. */
struct pl_error *pl_stacks_add_announced(struct pl_stacks *stacks);

/* Waits for the job, and adds one stack. */
struct pl_error *pl_stacks_intern(struct pl_stacks *stacks, const uint32_t *frames, size_t count,
                                  uint32_t *node);

#endif
