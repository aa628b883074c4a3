/* A thread's stack mostly starts as its last one did, so only the rest is looked up. A node's place
 * in the table follows from the frames that lead to it, and not from its parent's id. So it is
 * known before the parent has been found, and the waits for memory of a whole batch overlap. */
#include "analysis/stacks.h"

#include <string.h>

#include "base/map.h"

enum {
    FIRST_SLOT_BITS = 10,
    HASH_BITS = 32,
    STEPS_AHEAD = 24,
};

struct pl_stack_slot {
    uint32_t hash;
    uint32_t parent;
    uint32_t frame;
    uint32_t node; /* PL_NONE marks a free slot */
};

void pl_stacks_deinit(struct pl_stacks *stacks)
{
    free(PL_TAKE(stacks->slots));
    for (size_t i = 0; i < PL_RECENT_PATHS; i++) {
        pl_vector_deinit(&stacks->recent[i].steps);
        pl_vector_deinit(&stacks->recent[i].nodes);
    }
    pl_vector_deinit(&stacks->announced);
    pl_vector_deinit(&stacks->steps);
    pl_vector_deinit(&stacks->leaves);
}

/* The top bits, so that growing goes through both tables in order. */
static inline size_t home_of(uint32_t hash, unsigned slot_bits)
{
    return hash >> (HASH_BITS - slot_bits);
}

static inline struct pl_stack_slot *probe(struct pl_stack_slot *slots, unsigned slot_bits,
                                          struct pl_stack_slot wanted)
{
    size_t mask = ((size_t)1 << slot_bits) - 1;
    for (size_t index = home_of(wanted.hash, slot_bits);; index++) {
        struct pl_stack_slot *slot = &slots[index & mask];
        if (slot->node == PL_NONE ||
            pl_pair(slot->parent, slot->frame) == pl_pair(wanted.parent, wanted.frame))
            return slot;
    }
}

static bool make_room(struct pl_stacks *stacks, size_t nodes)
{
    unsigned bits = PL_MAX(stacks->slot_bits, (unsigned)FIRST_SLOT_BITS);
    while (((size_t)1 << bits) / 3 * 2 < nodes)
        bits++;
    if (bits == stacks->slot_bits)
        return true;
    size_t size = sizeof *stacks->slots << bits;
    struct pl_stack_slot *slots = bits <= HASH_BITS ? pl_allocate_bulk(size) : NULL;
    if (!slots)
        return false;
    memset(slots, 0xff, size);
    for (size_t i = 0; stacks->slots && i < (size_t)1 << stacks->slot_bits; i++) {
        if (stacks->slots[i].node != PL_NONE)
            *probe(slots, bits, stacks->slots[i]) = stacks->slots[i];
    }
    free(stacks->slots);
    stacks->slots = slots;
    stacks->slot_bits = bits;
    return true;
}

struct pl_error *pl_stacks_announce(struct pl_stacks *stacks, uint32_t thread,
                                    const uint32_t *frames, size_t count)
{
    struct pl_recent_path *recent = &stacks->recent[thread % PL_RECENT_PATHS];
    /* Small allocations would share cache lines with the unwinder's. */
    size_t room = PL_MAX(count, (size_t)PL_CORES_APART);
    PL_TRY_ALLOC(pl_vector_reserve(&recent->steps, room) &&
                 pl_vector_reserve(&recent->nodes, room) &&
                 pl_vector_reserve(&stacks->steps, stacks->steps.count + count));
    struct pl_path_step *path = recent->steps.items;
    size_t depth = 0;
    for (size_t known = PL_MIN(count, recent->steps.count);
         depth < known && path[depth].frame == frames[count - 1 - depth];)
        depth++;
    struct pl_announced_stack announced = {thread % PL_RECENT_PATHS, (uint32_t)depth,
                                           (uint32_t)count};
    PL_TRY_ALLOC(pl_vector_push(&stacks->announced, announced));
    struct pl_path_step *steps = stacks->steps.items + stacks->steps.count;
    stacks->steps.count += count - depth;
    for (uint32_t hash = depth ? path[depth - 1].hash : 1; depth < count; depth++) {
        uint32_t frame = frames[count - 1 - depth];
        hash = (uint32_t)(pl_hash_u64(pl_pair(hash, frame) + depth) >> HASH_BITS);
        *steps++ = path[depth] = (struct pl_path_step){frame, hash};
    }
    recent->steps.count = count;
    return NULL;
}

struct pl_error *pl_stacks_add_announced(struct pl_stacks *stacks)
{
    struct pl_model *model = stacks->model;
    size_t most_nodes = model->stacks.count + stacks->steps.count;
    PL_TRY_ALLOC(pl_vector_reserve(&model->stacks, most_nodes) && make_room(stacks, most_nodes) &&
                 pl_vector_resize(&stacks->leaves, stacks->announced.count));
    struct pl_stack_slot *slots = stacks->slots;
    const unsigned slot_bits = stacks->slot_bits;
    const struct pl_path_step *steps = stacks->steps.items;
    const size_t step_count = stacks->steps.count;
    size_t step = 0;
    for (size_t i = 0; i < stacks->announced.count; i++) {
        struct pl_announced_stack stack = stacks->announced.items[i];
        uint32_t *nodes = stacks->recent[stack.recent].nodes.items;
        uint32_t node = stack.shared ? nodes[stack.shared - 1] : PL_NONE;
        for (size_t depth = stack.shared; depth < stack.depth; depth++, step++) {
            if (step + STEPS_AHEAD < step_count)
                PL_PREFETCH(&slots[home_of(steps[step + STEPS_AHEAD].hash, slot_bits)]);
            struct pl_stack_slot wanted = {steps[step].hash, node, steps[step].frame,
                                           (uint32_t)model->stacks.count};
            struct pl_stack_slot *slot = probe(slots, slot_bits, wanted);
            if (slot->node == PL_NONE) {
                *slot = wanted;
                model->stacks.items[model->stacks.count++] =
                    (struct pl_report_stack){wanted.parent, wanted.frame};
            }
            node = nodes[depth] = slot->node;
        }
        stacks->leaves.items[i] = node;
    }
    stacks->announced.count = stacks->steps.count = 0;
    return NULL;
}

struct pl_error *pl_stacks_intern(struct pl_stacks *stacks, const uint32_t *frames, size_t count,
                                  uint32_t *node)
{
    PL_TRY(pl_pool_wait(stacks->pool, &stacks->job));
    PL_TRY(pl_stacks_announce(stacks, PL_NONE, frames, count));
    PL_TRY(pl_stacks_add_announced(stacks));
    *node = stacks->leaves.items[0];
    return NULL;
}
