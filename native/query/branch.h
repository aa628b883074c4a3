/* Walks the call tree top-down or bottom-up, building only the branches that are visited.
 *
 * A bottom-up tree can be many times the size of the call tree, so it is never stored. A branch of
 * it is a set of members: the sampled nodes whose innermost frames agree. Its id is its depth and
 * its first member, so it means the same in every query.
 */
#ifndef PL_QUERY_BRANCH_H
#define PL_QUERY_BRANCH_H

#include "query/tree.h"

struct pl_branch {
    uint64_t id;
    uint64_t parent;
    uint32_t depth;             /* 0 for the root */
    const struct pl_node *node; /* tells what it stands for, but not its costs */
    struct pl_cost self;
    struct pl_cost total;
    struct pl_cost matched; /* the part of `total` with a match of the filter on its stack */
    bool is_inlined;
    uint32_t child_count; /* once it has been expanded */

    /* Top-down only: what it inherits from the nodes above it. */
    const struct pl_node *process;
    const struct pl_node *thread;
    uint64_t stack_bytes;
    bool is_stack_exact;

    /* Bottom-up only. */
    uint32_t first_member;
    uint32_t member_count;
};

struct pl_member {
    uint32_t sampled; /* a node with samples of its own */
    uint32_t next;    /* it or its ancestor: the one that the next level shows */
};

struct pl_branches {
    struct pl_request *request;
    const struct pl_facts *facts;
    const struct pl_tree *tree;
    bool is_bottom_up;
    bool *function_matches;  /* null without a filter */
    struct pl_cost *matched; /* for each node */
    struct pl_member *members;
    struct pl_member *spare_members;
    uint32_t member_count;
    uint32_t *child_of_function;
    PL_VECTOR(struct pl_branch) path;
    PL_VECTOR(struct pl_branch) children;
};

/* Takes the kind of tree and the filter from the request. Deinitialise it even if this fails. */
struct pl_error *pl_branches_init(struct pl_branches *branches, struct pl_request *request);
void pl_branches_deinit(struct pl_branches *branches);
#define PL_AUTO_BRANCHES PL_CLEANUP(pl_branches_deinit)

/* Says whether a child is of interest. */
typedef bool pl_branch_test(const struct pl_branch *branch, const void *context);

/* Replaces `children` with those of `branch` that pass `test`, costliest first. A null test passes
 * all. A branch can be expanded only once. */
struct pl_error *pl_branches_expand(struct pl_branches *branches, struct pl_branch *branch,
                                    pl_branch_test *test, const void *context);

/* Sets `path` to the branches from the root to `id`. All but the last have been expanded; `test`
 * only decides their child_count. Call it once, before anything else is expanded. */
struct pl_error *pl_branches_find(struct pl_branches *branches, uint64_t id, pl_branch_test *test,
                                  const void *context);

/* The id of the function's costliest branch; 0 if it has none. */
uint64_t pl_branches_costliest(const struct pl_branches *branches, uint32_t function);

/* clang-format off */
#define PL_BRANCH_COLUMNS                                                                          \
    {"node", PL_FORMAT_NUMBER}, {"parent", PL_FORMAT_NUMBER}, {"kind", PL_FORMAT_TEXT},            \
    PL_FUNCTION_COLUMNS, PL_COST_COLUMNS("self"), PL_COST_COLUMNS("total"),                        \
    {"is_inlined", PL_FORMAT_FLAG}, {"is_match", PL_FORMAT_FLAG}
/* clang-format on */

void pl_table_put_branch(struct pl_table *table, const struct pl_branches *branches,
                         const struct pl_branch *branch);

#endif
