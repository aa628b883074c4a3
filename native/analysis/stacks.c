/* A thread's stack mostly starts as its last one did, and most nodes have one child, which lies
 * next to them in memory. Trying those first spares most steps the cache miss of a hash lookup. */
#include "analysis/stacks.h"

void pl_stacks_deinit(struct pl_stacks *stacks)
{
    pl_map_deinit(&stacks->nodes_by_step);
    pl_vector_deinit(&stacks->first_children);
    for (size_t i = 0; i < PL_RECENT_PATHS; i++)
        pl_vector_deinit(&stacks->recent[i]);
}

/* There is room for one more node. PL_NONE when memory runs out. */
static inline uint32_t child_of(struct pl_stacks *stacks, uint32_t parent, uint32_t frame)
{
    struct pl_model *model = stacks->model;
    uint32_t *first_children = stacks->first_children.items;
    uint32_t fresh = (uint32_t)model->stacks.count;
    uint32_t child = parent == PL_NONE ? PL_NONE : first_children[parent];
    if (parent != PL_NONE && child == PL_NONE) {
        child = first_children[parent] = fresh;
    } else if (child == PL_NONE || model->stacks.items[child].frame != frame) {
        const struct pl_map_slot *slot =
            pl_map_insert(&stacks->nodes_by_step, pl_pair(parent, frame), fresh);
        child = slot ? slot->value : PL_NONE;
    }
    if (child == fresh) {
        model->stacks.items[model->stacks.count++] = (struct pl_report_stack){parent, frame};
        first_children[stacks->first_children.count++] = PL_NONE;
    }
    return child;
}

struct pl_error *pl_stacks_add(struct pl_stacks *stacks, uint32_t thread, const uint32_t *frames,
                               size_t count, uint32_t *node)
{
    size_t most_nodes = stacks->model->stacks.count + count;
    size_t slot = thread % PL_RECENT_PATHS;
    PL_TRY_ALLOC(pl_vector_reserve(&stacks->model->stacks, most_nodes) &&
                 pl_vector_reserve(&stacks->first_children, most_nodes) &&
                 pl_vector_reserve(&stacks->recent[slot], count));
    struct pl_path_step *path = stacks->recent[slot].items;
    size_t depth = 0;
    for (size_t known = PL_MIN(count, stacks->recent[slot].count);
         depth < known && path[depth].frame == frames[count - 1 - depth];)
        depth++;
    stacks->recent[slot].count = depth;
    uint32_t parent = depth ? path[depth - 1].node : PL_NONE;
    for (; depth < count; depth++) {
        uint32_t frame = frames[count - 1 - depth];
        parent = child_of(stacks, parent, frame);
        PL_TRY_ALLOC(parent != PL_NONE);
        path[depth] = (struct pl_path_step){frame, parent};
    }
    stacks->recent[slot].count = count;
    *node = parent;
    return NULL;
}

struct pl_error *pl_stacks_intern(struct pl_stacks *stacks, const uint32_t *frames, size_t count,
                                  uint32_t *node)
{
    PL_TRY(pl_pool_wait(stacks->pool, &stacks->job));
    return pl_stacks_add(stacks, PL_NONE, frames, count, node);
}
