/* Follows the flow of control from a function's entry and tracks the depth of its stack. That also
 * finds a prologue that does not come first, and arguments that are pushed for a call. */
#include "code/prologue.h"

struct path {
    uint32_t instruction;
    int64_t depth;
};

struct walk {
    const struct pl_decoded_list *decoded;
    int64_t *depths; /* on reaching each instruction */
    bool *is_reached;
    PL_VECTOR(struct path) certain;
    /* What follows a call that never returns belongs to another path, so that goes first. */
    PL_VECTOR(struct path) after_calls;
    int64_t deepest;
    int64_t depth_at_table; /* of the deepest jump through a register or table */
    bool varies;
    bool is_lost;
};

static void walk_deinit(struct walk *walk)
{
    free(walk->depths);
    free(walk->is_reached);
    pl_vector_deinit(&walk->certain);
    pl_vector_deinit(&walk->after_calls);
}

static void apply_effect(struct walk *walk, const struct pl_decoded *decoded, int64_t *depth)
{
    walk->varies |= decoded->effect == PL_STACK_VARIES;
    if (decoded->is_conditional)
        return;
    if (decoded->effect == PL_STACK_RESTORED)
        *depth = 0;
    *depth += decoded->growth;
    walk->deepest = PL_MAX(walk->deepest, *depth);
}

static struct pl_error *queue_target(struct walk *walk, const struct pl_decoded *decoded,
                                     struct path path)
{
    if (!decoded->has_target) {
        walk->depth_at_table = PL_MAX(walk->depth_at_table, path.depth);
        return NULL;
    }
    struct path target = {pl_decoded_find(walk->decoded, decoded->target), path.depth};
    if (target.instruction == PL_NONE)
        return NULL;
    if (!walk->is_reached[target.instruction])
        PL_TRY_ALLOC(pl_vector_push(&walk->certain, target));
    else if (target.instruction < path.instruction &&
             path.depth > walk->depths[target.instruction] && walk->depths[target.instruction] > 0)
        walk->varies = true; /* a loop that grows the stack, as stack probes do */
    return NULL;
}

static struct pl_error *follow(struct walk *walk, struct path path)
{
    while (path.instruction < walk->decoded->all.count && !walk->is_reached[path.instruction]) {
        const struct pl_decoded *decoded = &walk->decoded->all.items[path.instruction];
        walk->is_reached[path.instruction] = true;
        walk->depths[path.instruction] = path.depth;
        walk->is_lost |= decoded->flow == PL_FLOW_UNKNOWN;
        apply_effect(walk, decoded, &path.depth);
        if (decoded->flow == PL_FLOW_JUMP || decoded->flow == PL_FLOW_BRANCH)
            PL_TRY(queue_target(walk, decoded, path));
        path.instruction++;
        if (decoded->flow == PL_FLOW_CALL)
            PL_TRY_ALLOC(pl_vector_push(&walk->after_calls, path));
        if (decoded->flow != PL_FLOW_PLAIN && decoded->flow != PL_FLOW_BRANCH &&
            !decoded->is_conditional)
            break;
    }
    return NULL;
}

static struct pl_error *follow_all(struct walk *walk, struct path path)
{
    PL_TRY(follow(walk, path));
    for (size_t next_call = 0; walk->certain.count || next_call < walk->after_calls.count;)
        PL_TRY(follow(walk, walk->certain.count ? walk->certain.items[--walk->certain.count]
                                                : walk->after_calls.items[next_call++]));
    walk->after_calls.count = 0;
    return NULL;
}

struct pl_error *pl_measure_frame(enum pl_arch arch, const struct pl_decoded_list *decoded,
                                  struct pl_frame_size *size)
{
    size_t count = decoded->all.count;
    int64_t return_address = arch == PL_ARCH_X86_64 ? 8 : arch == PL_ARCH_X86 ? 4 : 0;
    *size = (struct pl_frame_size){0};
    if (!count || decoded->all.items[0].flow == PL_FLOW_DATA)
        return NULL;
    PL_CLEANUP(walk_deinit)
    struct walk walk = {.decoded = decoded,
                        .depths = calloc(count, sizeof *walk.depths),
                        .is_reached = calloc(count, sizeof *walk.is_reached),
                        .depth_at_table = -1};
    PL_TRY_ALLOC(walk.depths && walk.is_reached);
    PL_TRY(follow_all(&walk, (struct path){0}));
    /* The cases of a switch are reached through a table, at the depth of its jump. */
    for (uint32_t index = 0; index < count && walk.depth_at_table >= 0; index++) {
        if (!walk.is_reached[index])
            PL_TRY(follow_all(&walk, (struct path){index, walk.depth_at_table}));
    }
    if (!walk.is_lost && walk.deepest <= INT32_MAX)
        *size = (struct pl_frame_size){(uint32_t)(walk.deepest + return_address),
                                       walk.varies ? PL_FRAME_VARIABLE : PL_FRAME_FIXED,
                                       PL_FRAME_FROM_PROLOGUE};
    return NULL;
}
