/* A profile as a tree of calls between functions. */
#ifndef PL_QUERY_TREE_H
#define PL_QUERY_TREE_H

#include "query/facts.h"
#include "query/profile.h"

enum pl_node_kind {
    PL_NODE_ROOT,
    PL_NODE_PROCESS,
    PL_NODE_THREAD,
    PL_NODE_FUNCTION,
};

/* Its subtree follows it, up to the node `end`, with the costliest child first. So its first child
 * is the next node, and each child's `end` is the next child. */
struct pl_node {
    uint32_t parent; /* PL_NONE for the root */
    uint32_t end;
    uint32_t subject; /* the process, thread or function */
    uint32_t symbol;  /* whose frame it has; PL_NONE if it was inlined */
    enum pl_node_kind kind;
    struct pl_cost self;
    struct pl_cost total;
};

struct pl_tree {
    struct pl_whole whole;
    struct pl_node *nodes; /* the root is the first */
    uint32_t count;
};

static inline bool pl_node_is_inlined(const struct pl_node *node)
{
    return node->kind == PL_NODE_FUNCTION && node->symbol == PL_NONE;
}

const char *pl_node_name(const struct pl_model *model, const struct pl_node *node);

/* The tree of the request's selection. It lasts as long as the request. */
struct pl_error *pl_tree_get(struct pl_request *request, bool merges_threads,
                             const struct pl_tree **tree);

#endif
