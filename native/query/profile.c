/* Reduces samples to a profile. */
#include "query/profile.h"

#include "query/scan.h"
#include "query/spe/measures.h"

struct reduction {
    struct pl_request *request;
    uint32_t source;
    bool ignores_threads;
    struct pl_arena scratch;
    PL_VECTOR(struct pl_leaf) leaves;
    /* Most stacks belong to one thread, so only a stack's later threads need the map. */
    uint32_t *first_leaf_of_stack; /* plus one; 0 for none */
    struct pl_map other_leaves;
    struct pl_cost sum;
    double squared_weights;
};

static void reduction_deinit(struct reduction *reduction)
{
    pl_arena_deinit(&reduction->scratch);
    pl_vector_deinit(&reduction->leaves);
    pl_map_deinit(&reduction->other_leaves);
}

static struct pl_leaf *find_leaf(struct reduction *reduction, uint32_t thread, uint32_t stack)
{
    uint32_t next = (uint32_t)reduction->leaves.count;
    uint32_t *first = &reduction->first_leaf_of_stack[stack];
    if (!*first) {
        *first = next + 1;
    } else if (reduction->leaves.items[*first - 1].thread == thread) {
        return &reduction->leaves.items[*first - 1];
    } else {
        struct pl_map_slot *slot =
            pl_map_insert(&reduction->other_leaves, pl_pair(thread, stack), next);
        if (!slot)
            return NULL;
        if (slot->value != next)
            return &reduction->leaves.items[slot->value];
    }
    if (!pl_vector_push(&reduction->leaves, (struct pl_leaf){.thread = thread, .stack = stack}))
        return NULL;
    return pl_vector_last(&reduction->leaves);
}

static struct pl_error *add_samples(void *context, const struct pl_batch *batch)
{
    struct reduction *reduction = context;
    for (size_t row = 0; row < batch->count; row++) {
        struct pl_cost cost = {1, batch->columns[PL_STREAM_VALUE][row]};
        uint32_t thread =
            reduction->ignores_threads ? 0 : (uint32_t)batch->columns[PL_STREAM_THREAD][row];
        struct pl_leaf *leaf =
            find_leaf(reduction, thread, (uint32_t)batch->columns[PL_STREAM_STACK][row]);
        PL_TRY_ALLOC(leaf);
        pl_cost_add(&leaf->cost, cost);
        pl_cost_add(&reduction->sum, cost);
        reduction->squared_weights += (double)cost.weight * (double)cost.weight;
    }
    return NULL;
}

static struct pl_error *order_leaves(struct reduction *reduction, struct pl_arena *arena,
                                     struct pl_profile *profile)
{
    size_t thread_count = reduction->request->model->threads.count;
    uint32_t *next_of_thread;
    PL_TRY_ARRAY(&reduction->scratch, next_of_thread, thread_count);
    PL_TRY_ARRAY(arena, profile->leaves, reduction->leaves.count);
    profile->leaf_count = (uint32_t)reduction->leaves.count;
    const struct pl_leaf *leaves = reduction->leaves.items;
    for (uint32_t leaf = 0; leaf < profile->leaf_count; leaf++)
        next_of_thread[leaves[leaf].thread + 1]++;
    for (size_t thread = 0; thread < thread_count; thread++)
        next_of_thread[thread + 1] += next_of_thread[thread];
    for (uint32_t leaf = 0; leaf < profile->leaf_count; leaf++)
        profile->leaves[next_of_thread[leaves[leaf].thread]++] = leaves[leaf];
    return NULL;
}

/* Sets each stack's number of sampled nodes, itself included, and returns their sum. */
static uint32_t measure_subtrees(const struct pl_model *model, const struct pl_profile *profile,
                                 uint32_t *sizes)
{
    const struct pl_report_stack *stacks = model->stacks.items;
    uint32_t count = 0;
    for (uint32_t leaf = 0; leaf < profile->leaf_count; leaf++)
        sizes[profile->leaves[leaf].stack] = 1;
    for (size_t stack = model->stacks.count; stack-- > 0;) {
        uint32_t parent = stacks[stack].parent;
        count += sizes[stack] > 0;
        if (sizes[stack] && parent != PL_NONE)
            sizes[parent] = PL_MAX(sizes[parent], 1) + sizes[stack];
    }
    return count;
}

static struct pl_error *make_steps(struct reduction *reduction, struct pl_arena *arena,
                                   struct pl_profile *profile)
{
    const struct pl_model *model = reduction->request->model;
    const struct pl_report_stack *stacks = model->stacks.items;
    uint32_t *sizes;
    uint32_t *step_of_stack = reduction->first_leaf_of_stack;
    PL_TRY_ARRAY(&reduction->scratch, sizes, model->stacks.count);
    profile->step_count = measure_subtrees(model, profile, sizes);
    PL_TRY_ARRAY(arena, profile->steps, profile->step_count);
    struct pl_step *steps = profile->steps;

    /* A step's `end` grows as its children are placed. */
    uint32_t next_root = 0;
    for (size_t stack = 0; stack < model->stacks.count; stack++) {
        if (!sizes[stack])
            continue;
        uint32_t parent = stacks[stack].parent;
        uint32_t *next = parent == PL_NONE ? &next_root : &steps[step_of_stack[parent]].end;
        step_of_stack[stack] = *next;
        steps[*next] = (struct pl_step){.frame = stacks[stack].frame, .end = *next + 1};
        *next += sizes[stack];
    }
    for (const struct pl_leaf *leaf = profile->leaves; leaf < profile->leaves + profile->leaf_count;
         leaf++)
        pl_cost_add(&steps[step_of_stack[leaf->stack]].self, leaf->cost);
    for (size_t stack = model->stacks.count; stack-- > 0;) {
        if (!sizes[stack])
            continue;
        struct pl_step *step = &steps[step_of_stack[stack]];
        pl_cost_add(&step->total, step->self);
        if (stacks[stack].parent != PL_NONE)
            pl_cost_add(&steps[step_of_stack[stacks[stack].parent]].total, step->total);
    }
    return NULL;
}

static struct pl_error *build_profile(void *context, struct pl_cached *cached)
{
    struct reduction *reduction = context;
    const unsigned columns = (reduction->ignores_threads ? 0 : PL_COLUMN_BIT(PL_STREAM_THREAD)) |
                             PL_COLUMN_BIT(PL_STREAM_VALUE) | PL_COLUMN_BIT(PL_STREAM_STACK);
    PL_TRY_ARRAY(&reduction->scratch, reduction->first_leaf_of_stack,
                 reduction->request->model->stacks.count);
    PL_TRY(pl_scan(reduction->request, PL_STREAM_SAMPLES, reduction->source, columns, add_samples,
                   reduction));

    struct pl_profile *profile;
    PL_TRY_ARRAY(&cached->arena, profile, 0);
    profile->whole = pl_whole_of(reduction->sum, reduction->squared_weights);
    PL_TRY(order_leaves(reduction, &cached->arena, profile));
    PL_TRY(make_steps(reduction, &cached->arena, profile));
    cached->value = profile;
    cached->bytes = profile->leaf_count * sizeof *profile->leaves +
                    profile->step_count * sizeof *profile->steps;
    return NULL;
}

static struct pl_error *get_profile(struct pl_request *request, uint32_t source,
                                    bool ignores_threads, const struct pl_profile **profile)
{
    if (source == request->source)
        source = pl_measured_stream(source, request->measure);
    PL_CLEANUP(reduction_deinit)
    struct reduction reduction = {
        .request = request, .source = source, .ignores_threads = ignores_threads};
    const void *value;
    PL_TRY(pl_request_derive(request, PL_DERIVED_PROFILE, pl_pair(ignores_threads, source),
                             build_profile, &reduction, &value));
    *profile = value;
    return NULL;
}

struct pl_error *pl_profile_get(struct pl_request *request, uint32_t source,
                                const struct pl_profile **profile)
{
    return get_profile(request, source, false, profile);
}

/* Operations come in millions, and every thread has the same few stacks. */
struct pl_error *pl_profile_get_steps(struct pl_request *request, uint32_t source,
                                      const struct pl_profile **profile)
{
    return get_profile(request, source, pl_source_has_operations(request->model, source), profile);
}
