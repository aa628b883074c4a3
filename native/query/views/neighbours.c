/* The views `callers` and `callees`. */
#include "query/tree.h"
#include "query/views.h"

struct neighbour {
    uint32_t function;
    uint32_t counted_until; /* the node that ends the last subtree in `cost` */
    bool is_inlined;
    struct pl_cost cost;
};

static void count_once(struct neighbour *neighbour, const struct pl_tree *tree, uint32_t id)
{
    neighbour->is_inlined |= pl_node_is_inlined(&tree->nodes[id]);
    if (id >= neighbour->counted_until) {
        pl_cost_add(&neighbour->cost, tree->nodes[id].total);
        neighbour->counted_until = tree->nodes[id].end;
    }
}

/* Fills `rows`, by function, and returns the chosen function's total. */
static struct pl_cost count_calls(const struct pl_tree *tree, uint32_t chosen, bool wants_callers,
                                  struct neighbour *rows)
{
    struct neighbour itself = {0};
    for (uint32_t id = 1; id < tree->count; id++) {
        uint32_t callee = tree->nodes[id].subject;
        uint32_t caller = tree->nodes[tree->nodes[id].parent].subject;
        if (callee == chosen)
            count_once(&itself, tree, id);
        if (caller != PL_NONE && (wants_callers ? callee : caller) == chosen)
            count_once(&rows[wants_callers ? caller : callee], tree, id);
    }
    return itself.cost;
}

static int compare_neighbours(const void *left_item, const void *right_item, void *context)
{
    const struct neighbour *left = left_item;
    const struct neighbour *right = right_item;
    const struct pl_request *request = context;
    int order = pl_cost_order(left->cost, right->cost);
    return order ? order : pl_function_order(request->model, left->function, right->function);
}

static struct pl_error *list_neighbours(struct pl_request *request, bool wants_callers,
                                        struct pl_table **result)
{
    static const struct pl_column columns[] = {
        PL_FUNCTION_COLUMNS,
        PL_COST_COLUMNS("samples"),
        {"function_percent", PL_FORMAT_PERCENT},
        {"is_inlined", PL_FORMAT_FLAG},
    };
    const struct pl_model *model = request->model;
    const struct pl_facts *facts;
    const struct pl_tree *tree;
    struct neighbour *rows;
    PL_TRY(pl_request_need_function(request));
    PL_TRY(pl_facts_get(request, &facts));
    PL_TRY(pl_tree_get(request, true, &tree));
    PL_TRY_ARRAY(&request->arena, rows, model->functions.count);
    struct pl_cost total = count_calls(tree, request->function, wants_callers, rows);
    size_t count = 0;
    for (uint32_t function = 0; function < model->functions.count; function++) {
        rows[function].function = function;
        if (rows[function].cost.samples &&
            pl_request_matches(request, pl_function_name(model, function)))
            rows[count++] = rows[function];
    }
    qsort_r(rows, count, sizeof *rows, compare_neighbours, request);

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (const struct neighbour *row = rows; row < rows + count; row++) {
        pl_table_put_function(table, facts, row->function);
        pl_table_put_cost(table, row->cost, &tree->whole);
        pl_table_put_real(table, pl_cost_percent(row->cost, total));
        pl_table_put_integer(table, row->is_inlined);
    }
    return pl_table_finish(&table, result);
}

struct pl_error *pl_view_callers(struct pl_request *request, struct pl_table **result)
{
    return list_neighbours(request, true, result);
}

struct pl_error *pl_view_callees(struct pl_request *request, struct pl_table **result)
{
    return list_neighbours(request, false, result);
}
