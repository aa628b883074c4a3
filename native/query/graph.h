/* The call graph: the functions worth showing, and the calls between them. */
#ifndef PL_QUERY_GRAPH_H
#define PL_QUERY_GRAPH_H

#include "query/tree.h"

struct pl_graph_function {
    struct pl_cost self;
    struct pl_cost total;
    uint32_t counted_until; /* the node that ends the last subtree in `total` */
    uint32_t box;           /* PL_NONE if it is not shown */
    uint32_t hidden_callers;
    uint32_t hidden_callees;
    bool is_inlined;
    bool is_recursive;
};

struct pl_graph_call {
    uint32_t caller; /* functions */
    uint32_t callee;
    uint32_t counted_until;
    bool is_direct;
    struct pl_cost cost;
};

struct pl_graph_calls {
    PL_VECTOR(struct pl_graph_call) list;
    struct pl_map by_ends;
};

/* Zeroed, it is empty. */
struct pl_graph {
    const struct pl_tree *tree;
    struct pl_graph_function *functions; /* for each function of the report */
    PL_VECTOR(uint32_t) boxes;           /* their functions, in the order of the call tree */
    struct pl_graph_calls calls;         /* between different boxes, costliest first */
};

/* Reads the request's function, depth, limit and least share. */
struct pl_error *pl_graph_build(struct pl_request *request, struct pl_graph *graph);
void pl_graph_deinit(struct pl_graph *graph);

#endif
