/* The view `call-paths`. */
#include <math.h>

#include "query/branch.h"
#include "query/spe/branch_sums.h"
#include "query/views.h"

struct listing {
    struct pl_request *request;
    struct pl_branches branches;
    struct pl_branch_sums sums;
    struct pl_map expanded;
    PL_VECTOR(struct pl_branch) waiting; /* the next row is the last */
    struct pl_table *table;
};

static void listing_deinit(struct listing *listing)
{
    pl_branches_deinit(&listing->branches);
    pl_map_deinit(&listing->expanded);
    pl_vector_deinit(&listing->waiting);
    pl_table_destroy(listing->table);
}

static bool is_shown(const struct pl_branch *branch, const void *context)
{
    const struct listing *listing = context;
    const struct pl_query *query = &listing->request->query;
    if (query->filter && !branch->matched.samples)
        return false;
    return !(pl_cost_percent(branch->total, listing->branches.tree->whole.cost) <
             query->min_percent);
}

static void put_row(struct listing *listing, const struct pl_branch *branch, bool is_expanded)
{
    const struct pl_model *model = listing->request->model;
    struct pl_table *table = listing->table;
    bool has_stack = !listing->branches.is_bottom_up && branch->node->kind == PL_NODE_FUNCTION &&
                     (branch->stack_bytes || branch->is_stack_exact);
    pl_table_put_unsigned(table, branch->depth - 1);
    pl_table_put_branch(table, &listing->branches, branch);
    pl_table_put_id(table, branch->process ? model->processes.items[branch->process->subject].pid
                                           : PL_NONE);
    pl_table_put_id(table,
                    branch->thread ? model->threads.items[branch->thread->subject].tid : PL_NONE);
    pl_table_put_real(
        table, branch->process ? pl_cost_percent(branch->total, branch->process->total) : NAN);
    pl_table_put_unsigned(table, branch->child_count);
    pl_table_put_integer(table, is_expanded && branch->child_count);
    pl_table_put_integer(table, has_stack ? (int64_t)branch->stack_bytes : PL_NO_VALUE);
    pl_table_put_integer(table, has_stack && branch->is_stack_exact);
    pl_table_put_branch_sum(table, &listing->sums, branch);
}

static struct pl_error *queue_children(struct listing *listing)
{
    size_t count = listing->branches.children.count;
    if (pl_request_has(listing->request, PL_QUERY_HOTTEST_PATH))
        count = PL_MIN(count, 1);
    while (count > 0)
        PL_TRY_ALLOC(pl_vector_push(&listing->waiting, listing->branches.children.items[--count]));
    return NULL;
}

static struct pl_error *list_subtree(struct listing *listing)
{
    const struct pl_query *query = &listing->request->query;
    for (uint64_t index = 0; index < query->expanded_count; index++)
        PL_TRY_ALLOC(pl_map_put(&listing->expanded, query->expanded[index], 0));
    PL_TRY(pl_branches_find(&listing->branches, query->node, NULL, NULL));
    struct pl_branch *top = pl_vector_last(&listing->branches.path);
    PL_TRY(pl_branches_expand(&listing->branches, top, is_shown, listing));
    PL_TRY(queue_children(listing));
    while (listing->waiting.count) {
        struct pl_branch branch = listing->waiting.items[--listing->waiting.count];
        bool is_expanded = !query->depth || branch.depth - top->depth < query->depth ||
                           pl_map_get(&listing->expanded, branch.id) != PL_NONE;
        PL_TRY(pl_branches_expand(&listing->branches, &branch, is_shown, listing));
        put_row(listing, &branch, is_expanded);
        if (is_expanded)
            PL_TRY(queue_children(listing));
    }
    return NULL;
}

static struct pl_error *list_path_to_function(struct listing *listing)
{
    struct pl_branches *branches = &listing->branches;
    PL_TRY(pl_branches_find(branches, pl_branches_costliest(branches, listing->request->function),
                            is_shown, listing));
    PL_TRY(pl_branches_expand(branches, pl_vector_last(&branches->path), is_shown, listing));
    for (size_t index = 1; index < branches->path.count; index++)
        put_row(listing, &branches->path.items[index], index + 1 < branches->path.count);
    return NULL;
}

struct pl_error *pl_view_call_paths(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"depth", PL_FORMAT_NUMBER},
        PL_BRANCH_COLUMNS,
        {"pid", PL_FORMAT_NUMBER},
        {"tid", PL_FORMAT_NUMBER},
        {"process_percent", PL_FORMAT_PERCENT},
        {"children", PL_FORMAT_COUNT},
        {"is_expanded", PL_FORMAT_FLAG},
        {"stack_bytes", PL_FORMAT_BYTES},
        {"is_stack_exact", PL_FORMAT_FLAG},
    };
    PL_CLEANUP(listing_deinit) struct listing listing = {.request = request};
    PL_TRY(pl_branches_init(&listing.branches, request));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &listing.table));
    PL_TRY(pl_branch_sums_init(&listing.sums, &listing.branches));
    if (listing.sums.branches)
        pl_table_add_operation_columns(listing.table);
    pl_table_make_tree(listing.table, "depth");
    if (pl_request_has(request, PL_QUERY_HOTTEST_PATH) && request->function != PL_NONE)
        PL_TRY(list_path_to_function(&listing));
    else
        PL_TRY(list_subtree(&listing));
    return pl_table_finish(&listing.table, result);
}
