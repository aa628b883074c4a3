/* Operations have no callers, so a path is a process, a thread, and a chain of inlined functions.
 * Under a measure the tree lacks the nodes that add nothing to it; their operations still count
 * for the nodes above. */
#include "query/spe/branch_sums.h"

struct descent {
    struct pl_map children;       /* by parent and subject */
    PL_VECTOR(uint32_t) subjects; /* of one path, innermost first */
};

static void descent_deinit(struct descent *descent)
{
    pl_map_deinit(&descent->children);
    pl_vector_deinit(&descent->subjects);
}

static struct pl_error *find_deepest_node(const struct pl_request *request, struct descent *descent,
                                          const struct pl_operation_leaf *leaf, uint64_t *deepest)
{
    const struct pl_model *model = request->model;
    descent->subjects.count = 0;
    for (struct pl_place place = pl_place_first(model, leaf->frame, request->shows_inlines);
         place.function != PL_NONE; place = pl_place_next(model, place))
        PL_TRY_ALLOC(pl_vector_push(&descent->subjects, place.function));
    if (leaf->thread != PL_NONE)
        PL_TRY_ALLOC(
            pl_vector_push(&descent->subjects, leaf->thread) &&
            pl_vector_push(&descent->subjects, model->threads.items[leaf->thread].process));
    uint32_t node = 0;
    for (size_t left = descent->subjects.count; left && node != PL_NONE; left--) {
        node = pl_map_get(&descent->children, pl_pair(node, descent->subjects.items[left - 1]));
        if (node != PL_NONE)
            *deepest = node;
    }
    return NULL;
}

struct pl_error *pl_branch_sums_init(struct pl_branch_sums *sums,
                                     const struct pl_branches *branches)
{
    struct pl_request *request = branches->request;
    *sums = (struct pl_branch_sums){0};
    if (!pl_request_has_operations(request))
        return NULL;
    const struct pl_operation_leaves *leaves;
    bool has_threads = !branches->is_bottom_up && !pl_request_has(request, PL_QUERY_MERGE_THREADS);
    PL_TRY(pl_operation_leaves_get(request, has_threads, &leaves));
    *sums = (struct pl_branch_sums){.branches = branches, .count = leaves->count};
    PL_TRY_ARRAY(&request->arena, sums->leaves, leaves->count);
    PL_CLEANUP(descent_deinit) struct descent descent = {0};
    for (uint32_t id = 1; !branches->is_bottom_up && id < branches->tree->count; id++) {
        const struct pl_node *node = &branches->tree->nodes[id];
        PL_TRY_ALLOC(pl_map_put(&descent.children, pl_pair(node->parent, node->subject), id));
    }
    for (size_t index = 0; index < leaves->count; index++) {
        struct pl_keyed_leaf *keyed = &sums->leaves[index];
        keyed->leaf = &leaves->items[index];
        if (branches->is_bottom_up)
            keyed->key =
                pl_place_first(request->model, keyed->leaf->frame, request->shows_inlines).function;
        else
            PL_TRY(find_deepest_node(request, &descent, keyed->leaf, &keyed->key));
    }
    pl_sort_by_key(sums->leaves, sums->count, sizeof *sums->leaves);
    return NULL;
}

/* A bottom-up branch's id names a sampled node, and its path leads outwards from there. */
static bool lies_in(const struct pl_branches *branches, const struct pl_branch *branch,
                    const struct pl_operation_leaf *leaf)
{
    const struct pl_request *request = branches->request;
    if (!branches->is_bottom_up)
        return true;
    struct pl_place place = pl_place_first(request->model, leaf->frame, request->shows_inlines);
    const struct pl_node *node = &branches->tree->nodes[(uint32_t)branch->id];
    for (uint32_t level = 0; level < branch->depth; level++) {
        if (node->kind != PL_NODE_FUNCTION || node->subject != place.function)
            return false;
        node = &branches->tree->nodes[node->parent];
        place = pl_place_next(request->model, place);
    }
    return true;
}

static size_t count_below(const struct pl_branch_sums *sums, uint64_t key)
{
    return key ? pl_count_up_to(sums->leaves, sums->count, sizeof *sums->leaves, key - 1) : 0;
}

/* The leaves that may lie in a branch. */
static void find_range(const struct pl_branch_sums *sums, const struct pl_branch *branch,
                       size_t *first, size_t *end)
{
    bool is_by_function = sums->branches->is_bottom_up && branch->depth;
    uint64_t function = sums->branches->tree->nodes[(uint32_t)branch->id].subject;
    *first = count_below(sums, is_by_function ? function : branch->id);
    *end = branch->depth ? count_below(sums, is_by_function ? function + 1 : branch->node->end)
                         : sums->count;
}

void pl_table_put_branch_sum(struct pl_table *table, const struct pl_branch_sums *sums,
                             const struct pl_branch *branch)
{
    if (!sums->branches)
        return;
    struct pl_operation_sum sum = {0};
    size_t next;
    size_t end;
    for (find_range(sums, branch, &next, &end); next < end; next++) {
        if (lies_in(sums->branches, branch, sums->leaves[next].leaf))
            pl_operation_sum_add(&sum, &sums->leaves[next].leaf->sum);
    }
    pl_table_put_operations(table, &sum);
}

struct pl_error *pl_tally_branch_sums(const struct pl_branches *branches,
                                      const struct pl_branch *branch, struct pl_tally *tally)
{
    const struct pl_request *request = branches->request;
    struct pl_branch_sums sums;
    PL_TRY(pl_branch_sums_init(&sums, branches));
    if (!sums.branches)
        return NULL;
    tally->has_operations = true;
    size_t next;
    size_t end;
    for (find_range(&sums, branch, &next, &end); next < end; next++) {
        const struct pl_operation_leaf *leaf = sums.leaves[next].leaf;
        struct pl_tally_key key = {
            .subject =
                pl_place_first(request->model, leaf->frame, request->shows_inlines).function};
        if (lies_in(branches, branch, leaf))
            PL_TRY(pl_tally_add_operations(tally, pl_tally_row(tally, key), &leaf->sum));
    }
    return NULL;
}
