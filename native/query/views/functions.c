/* The view `functions`: the flat profile of the selection, or of one node of its tree. */
#include "query/branch.h"
#include "query/spe/branch_sums.h"
#include "query/tally.h"
#include "query/views.h"

struct function_row {
    uint32_t function;
    uint32_t instances;
    uint32_t counted_until; /* the node that ends the last subtree in `total` */
    uint32_t beside_row;
    bool is_inlined;
    struct pl_cost self;
    struct pl_cost total;
    const struct pl_tally_row *hot_line;
};

struct flat_profile {
    struct pl_request *request;
    const struct pl_facts *facts;
    bool needs_tree;
    struct pl_branches branches;
    struct pl_tally lines;
    struct pl_tally besides;
    struct function_row *rows; /* at first, one for each function of the report */
    size_t row_count;
    struct pl_whole whole;
};

static void flat_profile_deinit(struct flat_profile *flat)
{
    pl_branches_deinit(&flat->branches);
    pl_tally_deinit(&flat->lines);
    pl_tally_deinit(&flat->besides);
}

static void count_node(struct flat_profile *flat, uint32_t id, struct pl_cost self,
                       struct pl_cost total)
{
    const struct pl_node *node = &flat->branches.tree->nodes[id];
    if (node->kind != PL_NODE_FUNCTION || !total.samples)
        return;
    struct function_row *row = &flat->rows[node->subject];
    row->instances++;
    row->is_inlined |= pl_node_is_inlined(node);
    pl_cost_add(&row->self, self);
    if (id >= row->counted_until) {
        pl_cost_add(&row->total, total);
        row->counted_until = node->end;
    }
}

/* The samples of a bottom-up branch lie all over the tree, so their totals are summed anew. */
static struct pl_error *count_members(struct flat_profile *flat, const struct pl_branch *branch)
{
    const struct pl_tree *tree = flat->branches.tree;
    struct pl_cost *selves;
    struct pl_cost *totals;
    PL_TRY_ARRAY(&flat->request->arena, selves, tree->count);
    PL_TRY_ARRAY(&flat->request->arena, totals, tree->count);
    for (uint32_t index = 0; index < branch->member_count; index++) {
        uint32_t id = flat->branches.members[branch->first_member + index].sampled;
        selves[id] = totals[id] = tree->nodes[id].self;
    }
    for (uint32_t id = tree->count - 1; id > 0; id--)
        pl_cost_add(&totals[tree->nodes[id].parent], totals[id]);
    for (uint32_t id = 1; id < tree->count; id++)
        count_node(flat, id, selves[id], totals[id]);
    return NULL;
}

static struct pl_error *count_functions(struct flat_profile *flat)
{
    PL_TRY(pl_branches_init(&flat->branches, flat->request));
    PL_TRY(pl_branches_find(&flat->branches, flat->request->query.node, NULL, NULL));
    const struct pl_tree *tree = flat->branches.tree;
    const struct pl_branch *branch = pl_vector_last(&flat->branches.path);
    flat->whole = pl_whole_narrow(&tree->whole, branch->total);
    if (flat->branches.is_bottom_up)
        return count_members(flat, branch);
    for (uint32_t id = (uint32_t)branch->id; id < branch->node->end; id++)
        count_node(flat, id, tree->nodes[id].self, tree->nodes[id].total);
    return NULL;
}

static struct pl_error *find_hot_lines(struct flat_profile *flat)
{
    PL_TRY(pl_tally_run(flat->request, pl_tally_by_line, NULL, &flat->lines));
    for (size_t index = 0; index < flat->lines.rows.count; index++) {
        const struct pl_tally_row *line = &flat->lines.rows.items[index];
        const struct pl_tally_row **hottest = &flat->rows[line->key.subject].hot_line;
        if (line->key.file != PL_NONE && line->key.line &&
            (!*hottest || pl_tally_order(line, *hottest) < 0))
            *hottest = line;
    }
    return NULL;
}

static bool by_function(const void *context, uint32_t frame, const struct pl_place *place,
                        struct pl_tally_key *key)
{
    (void)context;
    (void)frame;
    key->subject = place->function;
    return true;
}

static bool by_function_noting_inlines(const void *context, uint32_t frame,
                                       const struct pl_place *place, struct pl_tally_key *key)
{
    const struct flat_profile *flat = context;
    flat->rows[place->function].is_inlined |= place->caller != PL_NONE;
    return by_function(NULL, frame, place, key);
}

static struct pl_error *count_without_tree(struct flat_profile *flat)
{
    PL_AUTO_TALLY struct pl_tally tally = {0};
    PL_TRY(pl_tally_run(flat->request, by_function_noting_inlines, flat, &tally));
    flat->whole = *tally.whole;
    for (size_t index = 0; index < tally.rows.count; index++) {
        const struct pl_tally_row *counted = &tally.rows.items[index];
        flat->rows[counted->key.subject].self = counted->self;
        flat->rows[counted->key.subject].total = counted->total;
    }
    return NULL;
}

static struct pl_error *count_other_sources(struct flat_profile *flat)
{
    if (flat->request->query.node)
        PL_TRY(pl_tally_branch_sums(&flat->branches, pl_vector_last(&flat->branches.path),
                                    &flat->besides));
    else
        PL_TRY(pl_tally_run_besides(flat->request, by_function, NULL, &flat->besides));
    for (uint32_t row = 0; row < flat->besides.rows.count; row++) {
        if (pl_tally_has_self(&flat->besides, row))
            flat->rows[flat->besides.rows.items[row].key.subject].beside_row = row;
    }
    return NULL;
}

static int compare_rows(const void *left_item, const void *right_item, void *context)
{
    const struct function_row *left = left_item;
    const struct function_row *right = right_item;
    const struct pl_request *request = context;
    int order = pl_cost_order(left->self, right->self);
    if (!order)
        order = pl_cost_order(left->total, right->total);
    return order ? order : pl_function_order(request->model, left->function, right->function);
}

static struct pl_error *make_rows(struct flat_profile *flat)
{
    struct pl_request *request = flat->request;
    size_t function_count = request->model->functions.count;
    PL_TRY_ARRAY(&request->arena, flat->rows, function_count);
    for (uint32_t function = 0; function < function_count; function++)
        flat->rows[function] = (struct function_row){.function = function, .beside_row = PL_NONE};
    PL_TRY(flat->needs_tree ? count_functions(flat) : count_without_tree(flat));
    PL_TRY(find_hot_lines(flat));
    PL_TRY(count_other_sources(flat));
    for (uint32_t function = 0; function < function_count; function++) {
        const struct function_row *row = &flat->rows[function];
        if ((row->total.samples || row->beside_row != PL_NONE) &&
            pl_request_matches(request, pl_function_name(request->model, function)))
            flat->rows[flat->row_count++] = *row;
    }
    qsort_r(flat->rows, flat->row_count, sizeof *flat->rows, compare_rows, request);
    return NULL;
}

static void put_row(struct pl_table *table, const struct flat_profile *flat,
                    const struct function_row *row)
{
    const struct pl_model *model = flat->request->model;
    const struct pl_facts *facts = flat->facts;
    pl_table_put_function(table, facts, row->function);
    pl_table_put_cost(table, row->self, &flat->whole);
    pl_table_put_cost(table, row->total, &flat->whole);
    pl_table_put_id(table, flat->needs_tree ? row->instances : PL_NONE);
    pl_table_put_integer(table, row->is_inlined);
    pl_table_put_integer(
        table, (model->functions.items[row->function].flags & PL_FUNCTION_UNRESOLVED) != 0);
    pl_table_put_frame(table, &facts->functions[row->function]);
    pl_table_put_code_bytes(table, &facts->functions[row->function]);
    pl_table_put_line(table, model, row->hot_line ? row->hot_line->key.file : PL_NONE,
                      row->hot_line ? row->hot_line->key.line : 0);
    pl_table_put_besides(table, &flat->besides, row->beside_row);
}

struct pl_error *pl_view_functions(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        PL_FUNCTION_COLUMNS,
        PL_COST_COLUMNS("self"),
        PL_COST_COLUMNS("total"),
        {"instances", PL_FORMAT_COUNT},
        {"is_inlined", PL_FORMAT_FLAG},
        {"is_unresolved", PL_FORMAT_FLAG},
        PL_FRAME_COLUMNS,
        {"code_bytes", PL_FORMAT_BYTES},
        {"hot_file", PL_FORMAT_TEXT},
        {"hot_line", PL_FORMAT_NUMBER},
    };
    PL_CLEANUP(flat_profile_deinit) struct flat_profile flat = {.request = request};
    flat.needs_tree = request->query.node || !pl_request_has(request, PL_QUERY_NO_INSTANCES);
    PL_TRY(pl_facts_get(request, &flat.facts));
    PL_TRY(make_rows(&flat));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_add_beside_columns(table, request, &flat.besides);
    for (size_t row = 0; row < flat.row_count; row++)
        put_row(table, &flat, &flat.rows[row]);
    return pl_table_finish(&table, result);
}
