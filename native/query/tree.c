/* Builds the call tree: first with nodes in order of arrival, then laid out depth first. */
#include "query/tree.h"

#include <string.h>

#include "query/place.h"
#include "query/spe/measures.h"

/* The node that a stack leads to, if `base` is the node that the current thread starts at. */
struct visit {
    uint32_t base; /* plus one */
    uint32_t node;
};

struct builder {
    struct pl_request *request;
    bool merges_threads;
    const struct pl_facts *facts;
    struct pl_arena scratch;
    /* Until the layout, a node's `end` is its first child, which the map leaves out. */
    PL_VECTOR(struct pl_node) nodes;
    struct pl_map later_children;
    struct visit *visits;
    PL_VECTOR(uint32_t) unvisited;
    PL_VECTOR(uint32_t) functions;
};

static void builder_deinit(struct builder *builder)
{
    pl_arena_deinit(&builder->scratch);
    pl_vector_deinit(&builder->nodes);
    pl_map_deinit(&builder->later_children);
    pl_vector_deinit(&builder->unvisited);
    pl_vector_deinit(&builder->functions);
}

const char *pl_node_name(const struct pl_model *model, const struct pl_node *node)
{
    switch (node->kind) {
    case PL_NODE_PROCESS:
        return model->processes.items[node->subject].name;
    case PL_NODE_THREAD:
        return model->threads.items[node->subject].name;
    case PL_NODE_FUNCTION:
        return pl_function_name(model, node->subject);
    default:
        return "all";
    }
}

/* Moves `*node` to its child for `subject`. All of a node's children are of one kind. */
static struct pl_error *descend(struct builder *builder, enum pl_node_kind kind, uint32_t subject,
                                uint32_t *node)
{
    uint32_t parent = *node;
    uint32_t next = (uint32_t)builder->nodes.count;
    uint32_t *first = &builder->nodes.items[parent].end;
    if (!*first)
        *first = next;
    *node = *first;
    if (*node != next && builder->nodes.items[*node].subject != subject) {
        struct pl_map_slot *slot =
            pl_map_insert(&builder->later_children, pl_pair(parent, subject), next);
        PL_TRY_ALLOC(slot);
        *node = slot->value;
    }
    struct pl_node child = {.parent = parent, .subject = subject, .symbol = PL_NONE, .kind = kind};
    PL_TRY_ALLOC(*node != next || pl_vector_push(&builder->nodes, child));
    return NULL;
}

static void note_symbol(const struct builder *builder, struct pl_node *node, uint32_t symbol)
{
    const struct pl_function_facts *functions = builder->facts->functions;
    if (node->symbol == PL_NONE ||
        (node->symbol != symbol &&
         pl_frame_size_exceeds(functions[symbol].frame, functions[node->symbol].frame)))
        node->symbol = symbol;
}

static struct pl_error *descend_frame(struct builder *builder, uint32_t frame, uint32_t *node)
{
    const struct pl_model *model = builder->request->model;
    const struct pl_node *caller = &builder->nodes.items[*node];
    if (caller->kind == PL_NODE_FUNCTION && !builder->request->keeps_nameless_runs &&
        caller->subject == pl_place_first(model, frame, builder->request->shows_inlines).function &&
        (model->functions.items[caller->subject].flags & PL_FUNCTION_UNRESOLVED))
        return NULL;
    builder->functions.count = 0;
    for (struct pl_place place = pl_place_first(model, frame, builder->request->shows_inlines);
         place.function != PL_NONE; place = pl_place_next(model, place))
        PL_TRY_ALLOC(pl_vector_push(&builder->functions, place.function));
    for (size_t left = builder->functions.count; left > 0; left--) {
        PL_TRY(descend(builder, PL_NODE_FUNCTION, builder->functions.items[left - 1], node));
        if (left == builder->functions.count)
            note_symbol(builder, &builder->nodes.items[*node], model->frames.items[frame].symbol);
    }
    return NULL;
}

static struct pl_error *add_leaf(struct builder *builder, const struct pl_leaf *leaf)
{
    const struct pl_model *model = builder->request->model;
    uint32_t base = 0;
    if (!builder->merges_threads) {
        PL_TRY(
            descend(builder, PL_NODE_PROCESS, model->threads.items[leaf->thread].process, &base));
        PL_TRY(descend(builder, PL_NODE_THREAD, leaf->thread, &base));
    }
    uint32_t stack = leaf->stack;
    for (; stack != PL_NONE && builder->visits[stack].base != base + 1;
         stack = model->stacks.items[stack].parent)
        PL_TRY_ALLOC(pl_vector_push(&builder->unvisited, stack));
    uint32_t node = stack == PL_NONE ? base : builder->visits[stack].node;
    while (builder->unvisited.count) {
        stack = builder->unvisited.items[--builder->unvisited.count];
        PL_TRY(descend_frame(builder, model->stacks.items[stack].frame, &node));
        builder->visits[stack] = (struct visit){base + 1, node};
    }
    pl_cost_add(&builder->nodes.items[node].self, leaf->cost);
    return NULL;
}

/* A leaf leads to its stack, that to a frame and that to a location, each far off in memory. */
static void prefetch_leaves(const struct builder *builder, const struct pl_leaf *leaves,
                            size_t left)
{
    const size_t distance = 4;
    const struct pl_model *model = builder->request->model;
    if (left <= 3 * distance)
        return;
    const struct pl_report_stack *stacks = model->stacks.items;
    PL_PREFETCH(&stacks[leaves[3 * distance].stack]);
    PL_PREFETCH(&builder->visits[leaves[3 * distance].stack]);
    const struct pl_report_stack *nearer = &stacks[leaves[2 * distance].stack];
    PL_PREFETCH(&model->frames.items[nearer->frame]);
    if (nearer->parent != PL_NONE)
        PL_PREFETCH(&builder->visits[nearer->parent]);
    uint32_t location = model->frames.items[stacks[leaves[distance].stack].frame].location;
    if (location != PL_NONE)
        PL_PREFETCH(&model->locations.items[location]);
}

static int compare_siblings(const void *left_id, const void *right_id, void *context)
{
    const struct builder *builder = context;
    const struct pl_model *model = builder->request->model;
    const struct pl_node *left = &builder->nodes.items[*(const uint32_t *)left_id];
    const struct pl_node *right = &builder->nodes.items[*(const uint32_t *)right_id];
    int order = pl_cost_order(left->total, right->total);
    if (!order)
        order = strcmp(pl_node_name(model, left), pl_node_name(model, right));
    return order ? order : PL_COMPARE(left->subject, right->subject);
}

/* Sums the totals, and makes each node's `end` the size of its subtree. */
static void sum_subtrees(struct pl_node *nodes, uint32_t count)
{
    for (uint32_t node = 0; node < count; node++) {
        nodes[node].end = 1;
        nodes[node].total = nodes[node].self;
    }
    for (uint32_t node = count - 1; node > 0; node--) {
        nodes[nodes[node].parent].end += nodes[node].end;
        pl_cost_add(&nodes[nodes[node].parent].total, nodes[node].total);
    }
}

static struct pl_error *lay_out(struct builder *builder, struct pl_tree *tree)
{
    const struct pl_node *nodes = builder->nodes.items;
    uint32_t *children;
    uint32_t *bounds; /* node n's children are those from bounds[n] up to bounds[n + 1] */
    uint32_t *positions;
    PL_TRY_ARRAY(&builder->scratch, children, tree->count);
    PL_TRY_ARRAY(&builder->scratch, bounds, tree->count);
    PL_TRY_ARRAY(&builder->scratch, positions, tree->count);
    for (uint32_t node = 1; node < tree->count; node++)
        bounds[nodes[node].parent]++;
    for (uint32_t node = 0; node < tree->count; node++)
        bounds[node + 1] += bounds[node];
    for (uint32_t node = 1; node < tree->count; node++)
        children[--bounds[nodes[node].parent]] = node;

    for (uint32_t node = 0; node < tree->count; node++) {
        PL_TRY(pl_request_poll(builder->request, node));
        uint32_t position = positions[node];
        tree->nodes[position] = nodes[node];
        tree->nodes[position].parent = node ? positions[nodes[node].parent] : PL_NONE;
        tree->nodes[position].end += position;
        size_t child_count = bounds[node + 1] - bounds[node];
        if (child_count > 1)
            qsort_r(&children[bounds[node]], child_count, sizeof *children, compare_siblings,
                    builder);
        position++;
        for (uint32_t index = bounds[node]; index < bounds[node + 1]; index++) {
            positions[children[index]] = position;
            position += nodes[children[index]].end;
        }
    }
    return NULL;
}

static struct pl_error *build_tree(void *context, struct pl_cached *cached)
{
    struct builder *builder = context;
    struct pl_request *request = builder->request;
    const struct pl_profile *profile;
    PL_TRY(pl_profile_get(request, request->source, &profile));
    PL_TRY(pl_facts_get(request, &builder->facts));
    PL_TRY_ARRAY(&builder->scratch, builder->visits, request->model->stacks.count);
    struct pl_node root = {.parent = PL_NONE, .subject = PL_NONE, .symbol = PL_NONE};
    PL_TRY_ALLOC(pl_vector_reserve(&builder->nodes, profile->step_count) &&
                 pl_vector_push(&builder->nodes, root));
    for (uint32_t leaf = 0; leaf < profile->leaf_count; leaf++) {
        PL_TRY(pl_request_poll(request, leaf));
        prefetch_leaves(builder, &profile->leaves[leaf], profile->leaf_count - leaf);
        PL_TRY(add_leaf(builder, &profile->leaves[leaf]));
    }

    struct pl_tree *tree;
    PL_TRY_ARRAY(&cached->arena, tree, 0);
    tree->whole = profile->whole;
    tree->count = (uint32_t)builder->nodes.count;
    PL_TRY_ARRAY(&cached->arena, tree->nodes, tree->count);
    sum_subtrees(builder->nodes.items, tree->count);
    PL_TRY(lay_out(builder, tree));
    cached->value = tree;
    cached->bytes = tree->count * sizeof *tree->nodes;
    return NULL;
}

struct pl_error *pl_tree_get(struct pl_request *request, bool merges_threads,
                             const struct pl_tree **tree)
{
    PL_CLEANUP(builder_deinit)
    struct builder builder = {.request = request, .merges_threads = merges_threads};
    uint64_t variant = pl_pair(pl_measured_stream(request->source, request->measure),
                               (request->keeps_nameless_runs ? 4U : 0U) |
                                   (merges_threads ? 2U : 0U) | (request->shows_inlines ? 1U : 0U));
    const void *value;
    PL_TRY(pl_request_derive(request, PL_DERIVED_TREE, variant, build_tree, &builder, &value));
    *tree = value;
    return NULL;
}
