/* Folds the call tree into a graph, and prunes it. */
#include "query/graph.h"

enum {
    DEFAULT_BOX_LIMIT = 40
};

struct candidate {
    uint32_t function;
    double score;
    double costliest_in; /* the shares of its costliest calls */
    double costliest_out;
    uint32_t calls_up; /* how far from the focus, plus one; 0 if it was not reached */
    uint32_t calls_down;
};

struct builder {
    struct pl_request *request;
    struct pl_graph *graph;
    struct pl_cost *totals; /* for each node: what of it passes through the focus */
    struct pl_graph_calls all_calls;
    struct candidate *candidates;
};

static void calls_deinit(struct pl_graph_calls *calls)
{
    pl_vector_deinit(&calls->list);
    pl_map_deinit(&calls->by_ends);
}

static void builder_deinit(struct builder *builder)
{
    calls_deinit(&builder->all_calls);
}

void pl_graph_deinit(struct pl_graph *graph)
{
    pl_vector_deinit(&graph->boxes);
    calls_deinit(&graph->calls);
}

static void sum_functions(struct builder *builder)
{
    const struct pl_tree *tree = builder->graph->tree;
    struct pl_graph_function *functions = builder->graph->functions;
    uint32_t focus = builder->request->function;
    uint32_t focused_until = focus == PL_NONE ? tree->count : 0;
    for (uint32_t id = 1; id < tree->count; id++) {
        const struct pl_node *node = &tree->nodes[id];
        if (id >= focused_until && node->subject == focus)
            focused_until = node->end;
        if (id < focused_until) {
            builder->totals[id] = node->self;
            pl_cost_add(&functions[node->subject].self, node->self);
        }
    }
    for (uint32_t id = tree->count - 1; id > 0; id--)
        pl_cost_add(&builder->totals[tree->nodes[id].parent], builder->totals[id]);
    for (uint32_t id = 1; id < tree->count; id++) {
        struct pl_graph_function *function = &functions[tree->nodes[id].subject];
        function->is_inlined |= builder->totals[id].samples && pl_node_is_inlined(&tree->nodes[id]);
        if (id >= function->counted_until) {
            pl_cost_add(&function->total, builder->totals[id]);
            function->counted_until = tree->nodes[id].end;
        }
    }
}

/* Counts the call from the node `above`, which may be the root, to the node `id`. */
static struct pl_error *count_call(struct builder *builder, struct pl_graph_calls *calls,
                                   uint32_t above, uint32_t id)
{
    const struct pl_node *nodes = builder->graph->tree->nodes;
    struct pl_graph_call fresh = {.caller = nodes[above].subject, .callee = nodes[id].subject};
    PL_TRY(pl_request_poll(builder->request, id));
    if (!above || !builder->totals[id].samples)
        return NULL;
    if (fresh.caller == fresh.callee) {
        builder->graph->functions[fresh.caller].is_recursive = true;
        return NULL;
    }
    struct pl_map_slot *slot = pl_map_insert(&calls->by_ends, pl_pair(fresh.caller, fresh.callee),
                                             (uint32_t)calls->list.count);
    PL_TRY_ALLOC(slot && (slot->value < calls->list.count || pl_vector_push(&calls->list, fresh)));
    struct pl_graph_call *call = &calls->list.items[slot->value];
    call->is_direct |= above == nodes[id].parent;
    if (id >= call->counted_until) {
        pl_cost_add(&call->cost, builder->totals[id]);
        call->counted_until = nodes[id].end;
    }
    return NULL;
}

/* Gives `*distance` the next step if `from` was reached by the step before. */
static bool reach(uint32_t *distance, uint32_t from, uint32_t step)
{
    if (*distance || from != step)
        return false;
    *distance = step + 1;
    return true;
}

static struct pl_error *measure_distances(struct builder *builder)
{
    struct candidate *candidates = builder->candidates;
    const struct pl_request *request = builder->request;
    candidates[request->function].calls_up = candidates[request->function].calls_down = 1;
    bool has_grown = true;
    for (uint32_t step = 1; has_grown && step <= request->query.depth; step++) {
        PL_TRY(pl_cancel_check(request->cancel));
        has_grown = false;
        for (size_t index = 0; index < builder->all_calls.list.count; index++) {
            struct candidate *caller = &candidates[builder->all_calls.list.items[index].caller];
            struct candidate *callee = &candidates[builder->all_calls.list.items[index].callee];
            has_grown |= reach(&caller->calls_up, callee->calls_up, step);
            has_grown |= reach(&callee->calls_down, caller->calls_down, step);
        }
    }
    return NULL;
}

/* A function that only hands one caller's cost on to one callee tells little, however costly. So
 * the score is mostly the cost that starts, ends, joins or splits in it. */
static void score_candidates(struct builder *builder)
{
    const double passing_credit = 0.25;
    struct pl_cost whole = builder->graph->tree->whole.cost;
    for (size_t index = 0; index < builder->all_calls.list.count; index++) {
        const struct pl_graph_call *call = &builder->all_calls.list.items[index];
        double *out = &builder->candidates[call->caller].costliest_out;
        double *in = &builder->candidates[call->callee].costliest_in;
        *out = PL_MAX(*out, pl_cost_share(call->cost, whole));
        *in = PL_MAX(*in, pl_cost_share(call->cost, whole));
    }
    for (uint32_t function = 0; function < builder->request->model->functions.count; function++) {
        struct candidate *candidate = &builder->candidates[function];
        const struct pl_graph_function *costs = &builder->graph->functions[function];
        candidate->function = function;
        candidate->score = (2 + passing_credit) * pl_cost_share(costs->total, whole) -
                           candidate->costliest_in - candidate->costliest_out +
                           pl_cost_share(costs->self, whole);
    }
}

static int compare_candidates(const void *left_item, const void *right_item, void *context)
{
    const struct candidate *left = left_item;
    const struct candidate *right = right_item;
    const struct pl_request *request = context;
    int order = (right->function == request->function) - (left->function == request->function);
    if (!order)
        order = PL_COMPARE(right->score, left->score);
    return order ? order : PL_COMPARE(left->function, right->function);
}

static bool is_eligible(const struct builder *builder, const struct candidate *candidate)
{
    const struct pl_request *request = builder->request;
    struct pl_cost total = builder->graph->functions[candidate->function].total;
    if (!total.samples || candidate->function == request->function)
        return total.samples > 0;
    if (request->function != PL_NONE && request->query.depth && !candidate->calls_up &&
        !candidate->calls_down)
        return false;
    return !(pl_cost_percent(total, builder->graph->tree->whole.cost) < request->query.min_percent);
}

static struct pl_error *choose_functions(struct builder *builder, bool *is_chosen)
{
    struct pl_request *request = builder->request;
    if (request->function != PL_NONE)
        PL_TRY(measure_distances(builder));
    score_candidates(builder);
    size_t count = 0;
    for (size_t function = 0; function < request->model->functions.count; function++) {
        if (is_eligible(builder, &builder->candidates[function]))
            builder->candidates[count++] = builder->candidates[function];
    }
    qsort_r(builder->candidates, count, sizeof *builder->candidates, compare_candidates, request);
    size_t limit = request->query.limit ? request->query.limit : DEFAULT_BOX_LIMIT;
    for (size_t index = 0; index < PL_MIN(count, limit); index++)
        is_chosen[builder->candidates[index].function] = true;
    return NULL;
}

static struct pl_error *connect_boxes(struct builder *builder, const bool *is_chosen)
{
    struct pl_graph *graph = builder->graph;
    const struct pl_tree *tree = graph->tree;
    uint32_t *nearest_shown; /* for each node: it, an ancestor, or the root */
    PL_TRY_ARRAY(&builder->request->arena, nearest_shown, tree->count);
    for (uint32_t id = 1; id < tree->count; id++) {
        uint32_t function = tree->nodes[id].subject;
        nearest_shown[id] = nearest_shown[tree->nodes[id].parent];
        if (!is_chosen[function] || !builder->totals[id].samples)
            continue;
        if (graph->functions[function].box == PL_NONE) {
            graph->functions[function].box = (uint32_t)graph->boxes.count;
            PL_TRY_ALLOC(pl_vector_push(&graph->boxes, function));
        }
        PL_TRY(count_call(builder, &graph->calls, nearest_shown[id], id));
        nearest_shown[id] = id;
    }
    for (size_t index = 0; index < builder->all_calls.list.count; index++) {
        const struct pl_graph_call *call = &builder->all_calls.list.items[index];
        graph->functions[call->caller].hidden_callees += !is_chosen[call->callee];
        graph->functions[call->callee].hidden_callers += !is_chosen[call->caller];
    }
    return NULL;
}

static int compare_calls(const void *left_item, const void *right_item)
{
    const struct pl_graph_call *left = left_item;
    const struct pl_graph_call *right = right_item;
    int order = pl_cost_order(left->cost, right->cost);
    return order ? order
                 : PL_COMPARE(pl_pair(left->caller, left->callee),
                              pl_pair(right->caller, right->callee));
}

struct pl_error *pl_graph_build(struct pl_request *request, struct pl_graph *graph)
{
    size_t function_count = request->model->functions.count;
    PL_CLEANUP(builder_deinit) struct builder builder = {.request = request, .graph = graph};
    bool *is_chosen;
    PL_TRY(pl_tree_get(request, true, &graph->tree));
    PL_TRY_ARRAY(&request->arena, graph->functions, function_count);
    PL_TRY_ARRAY(&request->arena, builder.candidates, function_count);
    PL_TRY_ARRAY(&request->arena, is_chosen, function_count);
    PL_TRY_ARRAY(&request->arena, builder.totals, graph->tree->count);
    for (size_t function = 0; function < function_count; function++)
        graph->functions[function].box = PL_NONE;
    sum_functions(&builder);
    for (uint32_t id = 1; id < graph->tree->count; id++)
        PL_TRY(count_call(&builder, &builder.all_calls, graph->tree->nodes[id].parent, id));
    PL_TRY(choose_functions(&builder, is_chosen));
    PL_TRY(connect_boxes(&builder, is_chosen));
    pl_vector_sort(&graph->calls.list, compare_calls);
    pl_map_clear(&graph->calls.by_ends);
    return NULL;
}
