/* Branches of the top-down and the bottom-up tree. */
#include "query/branch.h"

#include <inttypes.h>
#include <string.h>

static bool is_match(const struct pl_branches *branches, const struct pl_node *node)
{
    return branches->function_matches && node->kind == PL_NODE_FUNCTION &&
           branches->function_matches[node->subject];
}

static struct pl_error *find_matches(struct pl_branches *branches)
{
    struct pl_request *request = branches->request;
    const struct pl_tree *tree = branches->tree;
    PL_TRY_ARRAY(&request->arena, branches->function_matches, request->model->functions.count);
    PL_TRY_ARRAY(&request->arena, branches->matched, tree->count);
    for (uint32_t function = 0; function < request->model->functions.count; function++) {
        PL_TRY(pl_request_poll(request, function));
        branches->function_matches[function] =
            pl_request_matches(request, pl_function_name(request->model, function));
    }
    uint32_t matched_until = 0;
    for (uint32_t node = 0; node < tree->count; node++) {
        if (node >= matched_until && is_match(branches, &tree->nodes[node]))
            matched_until = tree->nodes[node].end;
        if (node < matched_until)
            branches->matched[node] = tree->nodes[node].self;
    }
    /* Bottom-up, a member brings only its own samples. */
    for (uint32_t node = tree->count - 1; !branches->is_bottom_up && node > 0; node--)
        pl_cost_add(&branches->matched[tree->nodes[node].parent], branches->matched[node]);
    return NULL;
}

static struct pl_error *list_members(struct pl_branches *branches)
{
    struct pl_request *request = branches->request;
    const struct pl_tree *tree = branches->tree;
    PL_TRY_ARRAY(&request->arena, branches->members, tree->count);
    for (uint32_t node = 1; node < tree->count; node++) {
        if (tree->nodes[node].self.samples)
            branches->members[branches->member_count++] = (struct pl_member){node, node};
    }
    PL_TRY_ARRAY(&request->arena, branches->spare_members, branches->member_count);
    PL_TRY_ARRAY(&request->arena, branches->child_of_function, request->model->functions.count);
    return NULL;
}

struct pl_error *pl_branches_init(struct pl_branches *branches, struct pl_request *request)
{
    *branches = (struct pl_branches){.request = request,
                                     .is_bottom_up = pl_request_has(request, PL_QUERY_BOTTOM_UP)};
    PL_TRY(pl_facts_get(request, &branches->facts));
    PL_TRY(pl_tree_get(request,
                       branches->is_bottom_up || pl_request_has(request, PL_QUERY_MERGE_THREADS),
                       &branches->tree));
    if (request->query.filter)
        PL_TRY(find_matches(branches));
    return branches->is_bottom_up ? list_members(branches) : NULL;
}

void pl_branches_deinit(struct pl_branches *branches)
{
    pl_vector_deinit(&branches->path);
    pl_vector_deinit(&branches->children);
}

static struct pl_branch root_branch(const struct pl_branches *branches)
{
    const struct pl_node *node = branches->tree->nodes;
    struct pl_branch root = {.node = node,
                             .total = node->total,
                             .is_stack_exact = true,
                             .member_count = branches->member_count};
    if (branches->matched && !branches->is_bottom_up)
        root.matched = branches->matched[0];
    for (uint32_t member = 0; branches->matched && member < branches->member_count; member++)
        pl_cost_add(&root.matched, branches->matched[branches->members[member].sampled]);
    return root;
}

static void add_frame(const struct pl_branches *branches, struct pl_branch *branch)
{
    const struct pl_model *model = branches->request->model;
    const struct pl_node *node = branch->node;
    const struct pl_node *parent = &branches->tree->nodes[node->parent];
    /* The kernel has a stack of its own. */
    if (parent->kind == PL_NODE_FUNCTION &&
        pl_image_is_kernel(pl_function_image(model, node->subject)) &&
        !pl_image_is_kernel(pl_function_image(model, parent->subject))) {
        branch->stack_bytes = 0;
        branch->is_stack_exact = true;
    }
    struct pl_frame_size frame = branches->facts->functions[node->symbol].frame;
    branch->stack_bytes += frame.bytes;
    branch->is_stack_exact &= frame.kind == PL_FRAME_FIXED;
}

static struct pl_error *list_callees(struct pl_branches *branches, const struct pl_branch *branch)
{
    const struct pl_node *nodes = branches->tree->nodes;
    for (uint32_t id = (uint32_t)branch->id + 1; id < branch->node->end; id = nodes[id].end) {
        const struct pl_node *node = &nodes[id];
        struct pl_branch child = {
            .id = id,
            .parent = branch->id,
            .depth = branch->depth + 1,
            .node = node,
            .self = node->self,
            .total = node->total,
            .matched = branches->matched ? branches->matched[id] : (struct pl_cost){0},
            .is_inlined = pl_node_is_inlined(node),
            .process = node->kind == PL_NODE_PROCESS ? node : branch->process,
            .thread = node->kind == PL_NODE_THREAD ? node : branch->thread,
            .stack_bytes = branch->stack_bytes,
            .is_stack_exact = branch->is_stack_exact,
        };
        if (node->symbol != PL_NONE)
            add_frame(branches, &child);
        PL_TRY_ALLOC(pl_vector_push(&branches->children, child));
    }
    return NULL;
}

/* Makes a child for each function that the members show next, and sums it. */
static struct pl_error *group_members(struct pl_branches *branches, const struct pl_branch *branch)
{
    const struct pl_node *nodes = branches->tree->nodes;
    for (uint32_t index = 0; index < branch->member_count; index++) {
        struct pl_member member = branches->members[branch->first_member + index];
        if (!member.next)
            continue;
        const struct pl_node *node = &nodes[member.next];
        uint32_t *slot = &branches->child_of_function[node->subject];
        if (*slot >= branches->children.count ||
            branches->children.items[*slot].node->subject != node->subject) {
            struct pl_branch added = {.id = pl_pair(branch->depth + 1, member.sampled),
                                      .parent = branch->id,
                                      .depth = branch->depth + 1,
                                      .node = node,
                                      .is_inlined = true};
            *slot = (uint32_t)branches->children.count;
            PL_TRY_ALLOC(pl_vector_push(&branches->children, added));
        }
        struct pl_branch *child = &branches->children.items[*slot];
        child->member_count++;
        child->is_inlined &= pl_node_is_inlined(node);
        pl_cost_add(&child->total, nodes[member.sampled].self);
        if (branches->matched)
            pl_cost_add(&child->matched, branches->matched[member.sampled]);
    }
    return NULL;
}

static int compare_branches(const void *left_item, const void *right_item, void *context)
{
    const struct pl_branch *left = left_item;
    const struct pl_branch *right = right_item;
    const struct pl_branches *branches = context;
    int order = pl_cost_order(left->total, right->total);
    return order ? order
                 : pl_function_order(branches->request->model, left->node->subject,
                                     right->node->subject);
}

static struct pl_error *list_callers(struct pl_branches *branches, const struct pl_branch *branch)
{
    PL_TRY(group_members(branches, branch));
    struct pl_branch *children = branches->children.items;
    uint32_t next = branch->first_member;
    for (size_t index = 0; index < branches->children.count; index++) {
        children[index].first_member = next;
        next += children[index].member_count;
        children[index].member_count = 0;
        if (branch->depth == 0)
            children[index].self = children[index].total;
    }
    /* Moves each child's members together, in their order, and one frame outwards. */
    memcpy(branches->spare_members, &branches->members[branch->first_member],
           branch->member_count * sizeof *branches->members);
    for (uint32_t index = 0; index < branch->member_count; index++) {
        struct pl_member member = branches->spare_members[index];
        if (!member.next)
            continue;
        const struct pl_node *node = &branches->tree->nodes[member.next];
        struct pl_branch *child = &children[branches->child_of_function[node->subject]];
        branches->members[child->first_member + child->member_count++] =
            (struct pl_member){member.sampled, node->parent};
    }
    if (branches->children.count > 1)
        qsort_r(children, branches->children.count, sizeof *children, compare_branches, branches);
    return NULL;
}

struct pl_error *pl_branches_expand(struct pl_branches *branches, struct pl_branch *branch,
                                    pl_branch_test *test, const void *context)
{
    PL_TRY(pl_cancel_check(branches->request->cancel));
    branches->children.count = 0;
    PL_TRY(branches->is_bottom_up ? list_callers(branches, branch)
                                  : list_callees(branches, branch));
    branch->child_count = 0;
    for (size_t index = 0; index < branches->children.count; index++) {
        if (!test || test(&branches->children.items[index], context))
            branches->children.items[branch->child_count++] = branches->children.items[index];
    }
    branches->children.count = branch->child_count;
    return NULL;
}

static bool leads_to(const struct pl_branches *branches, const struct pl_branch *branch,
                     uint64_t id)
{
    if (!branches->is_bottom_up)
        return branch->id <= id && id < branch->node->end;
    for (uint32_t index = 0; index < branch->member_count; index++) {
        if (branches->members[branch->first_member + index].sampled == (uint32_t)id)
            return branch->depth <= id >> 32;
    }
    return false;
}

struct pl_error *pl_branches_find(struct pl_branches *branches, uint64_t id, pl_branch_test *test,
                                  const void *context)
{
    PL_TRY_ALLOC(pl_vector_push(&branches->path, root_branch(branches)));
    while (pl_vector_last(&branches->path)->id != id) {
        struct pl_branch *branch = pl_vector_last(&branches->path);
        PL_TRY(pl_branches_expand(branches, branch, NULL, NULL));
        const struct pl_branch *next = NULL;
        for (size_t index = 0; index < branches->children.count; index++) {
            const struct pl_branch *child = &branches->children.items[index];
            if (!next && leads_to(branches, child, id))
                next = child;
            if (test && !test(child, context))
                branch->child_count--;
        }
        if (!next)
            return pl_error_advise(
                pl_error_create(PL_ERROR_NOT_FOUND, "the tree has no node %" PRIu64, id),
                "take the node from a tree of the same kind and selection");
        PL_TRY_ALLOC(pl_vector_push(&branches->path, *next));
    }
    return NULL;
}

uint64_t pl_branches_costliest(const struct pl_branches *branches, uint32_t function)
{
    const struct pl_node *nodes = branches->tree->nodes;
    uint32_t best = 0;
    for (uint32_t id = 1; id < branches->tree->count; id++) {
        if (nodes[id].kind != PL_NODE_FUNCTION || nodes[id].subject != function)
            continue;
        if (branches->is_bottom_up && nodes[id].self.samples)
            return pl_pair(1, id);
        if (!branches->is_bottom_up &&
            (!best || pl_cost_order(nodes[id].total, nodes[best].total) < 0))
            best = id;
    }
    return best;
}

void pl_table_put_branch(struct pl_table *table, const struct pl_branches *branches,
                         const struct pl_branch *branch)
{
    static const char *const kinds[] = {
        [PL_NODE_ROOT] = "root",
        [PL_NODE_PROCESS] = "process",
        [PL_NODE_THREAD] = "thread",
        [PL_NODE_FUNCTION] = "function",
    };
    const struct pl_node *node = branch->node;
    pl_table_put_unsigned(table, branch->id);
    pl_table_put_integer(table, branch->depth ? (int64_t)branch->parent : PL_NO_VALUE);
    pl_table_put_lasting_text(table, kinds[node->kind]);
    if (node->kind == PL_NODE_FUNCTION)
        pl_table_put_function(table, branches->facts, node->subject);
    else
        pl_table_put_heading(table, pl_node_name(branches->request->model, node));
    pl_table_put_cost(table, branch->self, &branches->tree->whole);
    pl_table_put_cost(table, branch->total, &branches->tree->whole);
    pl_table_put_integer(table, branch->is_inlined);
    pl_table_put_integer(table, is_match(branches, node));
}
