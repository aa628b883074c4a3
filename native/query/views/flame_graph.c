/* The view `flame-graph`: the boxes that one viewport can show. */
#include "query/branch.h"
#include "query/views.h"

struct box {
    struct pl_branch branch;
    struct pl_cost before; /* what lies to its left */
};

struct flame {
    struct pl_request *request;
    struct pl_branches branches;
    struct pl_cost width; /* the cost of the node zoomed into */
    PL_VECTOR(struct box) waiting;
    struct pl_table *table;
};

static void flame_deinit(struct flame *flame)
{
    pl_branches_deinit(&flame->branches);
    pl_vector_deinit(&flame->waiting);
    pl_table_destroy(flame->table);
}

static bool is_wide_enough(const struct pl_branch *branch, const void *context)
{
    const struct flame *flame = context;
    return !(pl_cost_percent(branch->total, flame->width) < flame->request->query.min_percent);
}

static void put_box(struct flame *flame, const struct pl_branch *branch, double x, double width)
{
    const struct pl_node *node = branch->node;
    pl_table_put_unsigned(flame->table, branch->depth);
    pl_table_put_real(flame->table, x);
    pl_table_put_real(flame->table, width);
    pl_table_put_branch(flame->table, &flame->branches, branch);
    pl_table_put_real(flame->table,
                      pl_cost_percent(branch->matched, flame->branches.tree->whole.cost));
    pl_table_put_integer(flame->table, node->kind == PL_NODE_FUNCTION &&
                                           pl_image_is_kernel(pl_function_image(
                                               flame->request->model, node->subject)));
}

static struct pl_error *queue_children(struct flame *flame, struct box *parent)
{
    PL_TRY(pl_branches_expand(&flame->branches, &parent->branch, is_wide_enough, flame));
    size_t count = flame->branches.children.count;
    PL_TRY_ALLOC(pl_vector_resize(&flame->waiting, flame->waiting.count + count));
    struct pl_cost before = parent->before;
    for (size_t index = 0; index < count; index++) {
        const struct pl_branch *child = &flame->branches.children.items[index];
        flame->waiting.items[flame->waiting.count - 1 - index] = (struct box){*child, before};
        pl_cost_add(&before, child->total);
    }
    return NULL;
}

struct pl_error *pl_view_flame_graph(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"depth", PL_FORMAT_NUMBER},
        {"x", PL_FORMAT_REAL},
        {"width", PL_FORMAT_REAL},
        PL_BRANCH_COLUMNS,
        {"matched_percent", PL_FORMAT_PERCENT},
        {"is_kernel", PL_FORMAT_FLAG},
    };
    PL_CLEANUP(flame_deinit) struct flame flame = {.request = request};
    PL_TRY(pl_branches_init(&flame.branches, request));
    PL_TRY(pl_branches_find(&flame.branches, request->query.node, NULL, NULL));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &flame.table));
    pl_table_make_tree(flame.table, "depth");
    for (size_t index = 0; index < flame.branches.path.count; index++)
        put_box(&flame, &flame.branches.path.items[index], 0, 1);

    struct box top = {.branch = *pl_vector_last(&flame.branches.path)};
    flame.width = top.branch.total;
    PL_TRY(queue_children(&flame, &top));
    while (flame.waiting.count) {
        struct box box = flame.waiting.items[--flame.waiting.count];
        put_box(&flame, &box.branch, pl_cost_share(box.before, flame.width),
                pl_cost_share(box.branch.total, flame.width));
        if (!request->query.depth || box.branch.depth - top.branch.depth < request->query.depth)
            PL_TRY(queue_children(&flame, &box));
    }
    return pl_table_finish(&flame.table, result);
}
