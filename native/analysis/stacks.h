/* Interns stacks in the report's prefix tree. */
#ifndef PL_ANALYSIS_STACKS_H
#define PL_ANALYSIS_STACKS_H

#include "base/error.h"
#include "base/map.h"
#include "report/model.h"

/* Start from a zeroed one with `model` set. */
struct pl_stacks {
    struct pl_model *model;
    struct pl_map nodes_by_step; /* by parent and frame, for all but each node's first child */
    PL_VECTOR(uint32_t) first_children;
};

void pl_stacks_deinit(struct pl_stacks *stacks);

/* `frames` has the leaf first; `*node` is the leaf's. */
struct pl_error *pl_stacks_intern(struct pl_stacks *stacks, const uint32_t *frames, size_t count,
                                  uint32_t *node);

#endif
