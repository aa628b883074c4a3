/* Most nodes have one child, made right after them and so next to them in memory. Checking that
 * one first spares most steps the cache miss of a hash lookup. */
#include "analysis/stacks.h"

void pl_stacks_deinit(struct pl_stacks *stacks)
{
    pl_map_deinit(&stacks->nodes_by_step);
    pl_vector_deinit(&stacks->first_children);
}

struct pl_error *pl_stacks_intern(struct pl_stacks *stacks, const uint32_t *frames, size_t count,
                                  uint32_t *node)
{
    struct pl_model *model = stacks->model;
    PL_TRY_ALLOC(pl_vector_reserve(&model->stacks, model->stacks.count + count) &&
                 pl_vector_reserve(&stacks->first_children, model->stacks.count + count));
    struct pl_report_stack *nodes = model->stacks.items;
    uint32_t *first_children = stacks->first_children.items;
    uint32_t parent = PL_NONE;
    while (count--) {
        uint32_t frame = frames[count];
        uint32_t fresh = (uint32_t)model->stacks.count;
        uint32_t child = parent == PL_NONE ? PL_NONE : first_children[parent];
        if (parent != PL_NONE && child == PL_NONE) {
            child = first_children[parent] = fresh;
        } else if (child == PL_NONE || nodes[child].frame != frame) {
            const struct pl_map_slot *slot =
                pl_map_insert(&stacks->nodes_by_step, pl_pair(parent, frame), fresh);
            PL_TRY_ALLOC(slot);
            child = slot->value;
        }
        if (child == fresh) {
            nodes[model->stacks.count++] = (struct pl_report_stack){parent, frame};
            first_children[stacks->first_children.count++] = PL_NONE;
        }
        parent = child;
    }
    *node = parent;
    return NULL;
}
