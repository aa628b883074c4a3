/* A comparison's views `call-paths` and `flame-graph`: the runs' call trees laid over each other.
 * Threads are merged, since their numbers differ from run to run. */
#include <math.h>

#include "query/compare/ledger.h"
#include "query/tree.h"

/* Its index is its id and its entry in the ledger. Parents come first, and the root is 0. */
struct node {
    uint32_t parent;
    uint32_t function;
    uint32_t depth;
    bool is_inlined;
    bool is_match;
    bool is_kept; /* a path through a match passes it */
    /* Wide enough for both sides, so that what is new shows as well as what has gone. */
    double width;
};

struct visit {
    uint32_t node;
    double x;
};

struct paths {
    struct pl_runs *runs;
    struct pl_ledger ledger;
    PL_VECTOR(struct node) nodes;
    struct pl_map by_parent;
    uint32_t *children; /* node n's are those from bounds[n] up to bounds[n + 1] */
    uint32_t *bounds;
    struct pl_map expanded;
    PL_VECTOR(struct visit) waiting;
    struct pl_table *table;
};

static void paths_deinit(struct paths *paths)
{
    pl_ledger_deinit(&paths->ledger);
    pl_vector_deinit(&paths->nodes);
    pl_map_deinit(&paths->by_parent);
    pl_map_deinit(&paths->expanded);
    pl_vector_deinit(&paths->waiting);
    pl_table_destroy(paths->table);
}

static struct pl_error *add_run(struct paths *paths, struct pl_compared_run *run)
{
    const struct pl_tree *tree;
    PL_TRY(pl_tree_get(&run->request, true, &tree));
    PL_AUTO_FREE uint32_t *merged = calloc(tree->count, sizeof *merged);
    PL_TRY_ALLOC(merged);
    PL_TRY(pl_ledger_add(&paths->ledger, 0, tree->nodes[0].self, tree->nodes[0].total));
    for (uint32_t id = 1; id < tree->count; id++) {
        PL_TRY(pl_request_poll(&run->request, id));
        const struct pl_node *own = &tree->nodes[id];
        struct node node = {.parent = merged[own->parent], .function = run->matches[own->subject]};
        node.depth = paths->nodes.items[node.parent].depth + 1;
        struct pl_map_slot *slot = pl_map_insert(
            &paths->by_parent, pl_pair(node.parent, node.function), (uint32_t)paths->nodes.count);
        PL_TRY_ALLOC(slot &&
                     (slot->value < paths->nodes.count || pl_vector_push(&paths->nodes, node)));
        merged[id] = slot->value;
        paths->nodes.items[merged[id]].is_inlined = pl_node_is_inlined(own);
        PL_TRY(pl_ledger_add(&paths->ledger, merged[id], own->self, own->total));
    }
    pl_ledger_close_run(&paths->ledger, run);
    return NULL;
}

static void measure_and_filter(struct paths *paths)
{
    const struct pl_runs *runs = paths->runs;
    struct node *nodes = paths->nodes.items;
    for (size_t id = 1; id < paths->nodes.count; id++) {
        nodes[id].is_match = runs->items[0].request.query.filter &&
                             pl_runs_match(runs, runs->functions.items[nodes[id].function].name);
        nodes[id].is_kept = !runs->items[0].request.query.filter || nodes[id].is_match ||
                            nodes[nodes[id].parent].is_kept;
    }
    for (size_t id = paths->nodes.count; id-- > 0;) {
        const struct pl_difference *self = &paths->ledger.entries.items[id].costs[PL_SELF];
        nodes[id].width += fmax(pl_ledger_level(&paths->ledger, self, PL_BEFORE),
                                pl_ledger_level(&paths->ledger, self, PL_AFTER));
        if (id) {
            nodes[nodes[id].parent].width += nodes[id].width;
            nodes[nodes[id].parent].is_kept |= nodes[id].is_kept;
        }
    }
}

static struct pl_error *list_children(struct paths *paths)
{
    uint32_t count = (uint32_t)paths->nodes.count;
    PL_TRY_ARRAY(&paths->runs->arena, paths->children, count);
    PL_TRY_ARRAY(&paths->runs->arena, paths->bounds, count);
    for (uint32_t id = 1; id < count; id++)
        paths->bounds[paths->nodes.items[id].parent]++;
    for (uint32_t id = 0; id < count; id++)
        paths->bounds[id + 1] += paths->bounds[id];
    for (uint32_t id = 1; id < count; id++)
        paths->children[--paths->bounds[paths->nodes.items[id].parent]] = id;
    return NULL;
}

static struct pl_error *build(struct paths *paths, const struct pl_column *columns, size_t count)
{
    struct pl_runs *runs = paths->runs;
    PL_TRY_ALLOC(pl_vector_push(&paths->nodes, (struct node){PL_NONE, .function = PL_NONE}));
    if (runs->query.flags & PL_QUERY_BOTTOM_UP)
        return pl_error_create(PL_ERROR_UNSUPPORTED, "a comparison has no bottom-up tree");
    PL_TRY(pl_runs_match_functions(runs));
    for (uint32_t index = 0; index < runs->count; index++)
        PL_TRY(add_run(paths, &runs->items[index]));
    if (runs->query.node >= paths->nodes.count)
        return pl_error_create(PL_ERROR_ARGUMENT, "the comparison's tree has no such node");
    PL_TRY(pl_ledger_judge(&paths->ledger));
    measure_and_filter(paths);
    PL_TRY(list_children(paths));
    PL_TRY(pl_table_create(columns, count, &paths->table));
    pl_table_add_difference_columns(paths->table, &paths->ledger);
    pl_table_make_tree(paths->table, "depth");
    return NULL;
}

static bool is_flame(const struct paths *paths)
{
    return paths->runs->query.view == PL_VIEW_FLAME_GRAPH;
}

static int compare_siblings(const void *left_id, const void *right_id, void *context)
{
    const struct paths *paths = context;
    uint32_t left = *(const uint32_t *)left_id;
    uint32_t right = *(const uint32_t *)right_id;
    const struct pl_ledger_entry *entries = paths->ledger.entries.items;
    int order = is_flame(paths) ? 0
                                : pl_ledger_order(&paths->ledger, &entries[left].costs[PL_TOTAL],
                                                  &entries[right].costs[PL_TOTAL]);
    if (!order)
        order = PL_COMPARE(paths->nodes.items[right].width, paths->nodes.items[left].width);
    return order ? order : PL_COMPARE(left, right);
}

static bool is_listed(const struct paths *paths, uint32_t id)
{
    const struct pl_query *query = &paths->runs->query;
    const struct node *node = &paths->nodes.items[id];
    return (is_flame(paths) || node->is_kept) &&
           !(100 * node->width < query->min_percent * paths->nodes.items[query->node].width);
}

/* So that they are taken in order. */
static struct pl_error *queue_children(struct paths *paths, struct visit parent)
{
    uint32_t *children = &paths->children[paths->bounds[parent.node]];
    size_t count = paths->bounds[parent.node + 1] - paths->bounds[parent.node];
    qsort_r(children, count, sizeof *children, compare_siblings, paths);
    size_t first = paths->waiting.count;
    double x = parent.x;
    for (size_t index = 0; index < count; index++)
        x += paths->nodes.items[children[index]].width;
    for (size_t index = count; index-- > 0;) {
        x = fmax(parent.x, x - paths->nodes.items[children[index]].width);
        if (!is_listed(paths, children[index]))
            continue;
        if (paths->runs->query.flags & PL_QUERY_HOTTEST_PATH)
            paths->waiting.count = first;
        PL_TRY_ALLOC(pl_vector_push(&paths->waiting, (struct visit){children[index], x}));
    }
    return NULL;
}

static bool is_within_depth(const struct paths *paths, uint32_t id)
{
    const struct pl_query *query = &paths->runs->query;
    return !query->depth ||
           paths->nodes.items[id].depth - paths->nodes.items[query->node].depth < query->depth;
}

/* clang-format off */
#define NODE_COLUMNS                                                                               \
    {"node", PL_FORMAT_NUMBER}, {"parent", PL_FORMAT_NUMBER}, {"kind", PL_FORMAT_TEXT},            \
    PL_FUNCTION_COLUMNS, {"is_inlined", PL_FORMAT_FLAG}, {"is_match", PL_FORMAT_FLAG}
/* clang-format on */

static void put_node(struct paths *paths, uint32_t id)
{
    const struct node *node = &paths->nodes.items[id];
    pl_table_put_id(paths->table, id);
    pl_table_put_id(paths->table, node->parent);
    pl_table_put_lasting_text(paths->table, id ? "function" : "root");
    if (id)
        pl_table_put_matched_function(paths->table, paths->runs, node->function);
    else
        pl_table_put_heading(paths->table, "all");
    pl_table_put_integer(paths->table, node->is_inlined);
    pl_table_put_integer(paths->table, node->is_match);
    pl_table_put_differences(paths->table, &paths->ledger, id);
}

struct pl_error *pl_compare_call_paths(struct pl_runs *runs, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"depth", PL_FORMAT_NUMBER},
        {"children", PL_FORMAT_COUNT},
        {"is_expanded", PL_FORMAT_FLAG},
        NODE_COLUMNS,
    };
    PL_CLEANUP(paths_deinit) struct paths paths = {.runs = runs, .ledger.runs = runs};
    PL_TRY(build(&paths, columns, PL_COUNT_OF(columns)));
    for (size_t index = 0; index < runs->query.expanded_count; index++)
        PL_TRY_ALLOC(pl_map_put(&paths.expanded, runs->query.expanded[index], 0));
    PL_TRY(queue_children(&paths, (struct visit){.node = (uint32_t)runs->query.node}));
    while (paths.waiting.count) {
        struct visit visit = paths.waiting.items[--paths.waiting.count];
        uint32_t children = 0;
        for (uint32_t at = paths.bounds[visit.node]; at < paths.bounds[visit.node + 1]; at++)
            children += is_listed(&paths, paths.children[at]);
        bool is_expanded = children && (is_within_depth(&paths, visit.node) ||
                                        pl_map_get(&paths.expanded, visit.node) != PL_NONE);
        pl_table_put_id(paths.table, paths.nodes.items[visit.node].depth - 1);
        pl_table_put_id(paths.table, children);
        pl_table_put_integer(paths.table, is_expanded);
        put_node(&paths, visit.node);
        if (is_expanded)
            PL_TRY(queue_children(&paths, visit));
    }
    return pl_table_finish(&paths.table, result);
}

static void put_box(struct paths *paths, uint32_t id, double x, double width)
{
    pl_table_put_id(paths->table, paths->nodes.items[id].depth);
    pl_table_put_real(paths->table, x);
    pl_table_put_real(paths->table, width);
    put_node(paths, id);
}

struct pl_error *pl_compare_flame_graph(struct pl_runs *runs, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"depth", PL_FORMAT_NUMBER},
        {"x", PL_FORMAT_REAL},
        {"width", PL_FORMAT_REAL},
        NODE_COLUMNS,
    };
    PL_CLEANUP(paths_deinit) struct paths paths = {.runs = runs, .ledger.runs = runs};
    PL_TRY(build(&paths, columns, PL_COUNT_OF(columns)));
    uint32_t top = (uint32_t)runs->query.node;
    for (uint32_t id = top; id != PL_NONE; id = paths.nodes.items[id].parent)
        PL_TRY_ALLOC(pl_vector_push(&paths.waiting, (struct visit){.node = id}));
    while (paths.waiting.count)
        put_box(&paths, paths.waiting.items[--paths.waiting.count].node, 0, 1);

    double whole = paths.nodes.items[top].width;
    if (whole > 0)
        PL_TRY(queue_children(&paths, (struct visit){.node = top}));
    while (paths.waiting.count) {
        struct visit visit = paths.waiting.items[--paths.waiting.count];
        put_box(&paths, visit.node, visit.x / whole, paths.nodes.items[visit.node].width / whole);
        if (is_within_depth(&paths, visit.node))
            PL_TRY(queue_children(&paths, visit));
    }
    return pl_table_finish(&paths.table, result);
}
