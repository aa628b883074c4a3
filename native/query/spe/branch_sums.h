/* Finds the operations that lie in a branch of the call tree. */
#ifndef PL_QUERY_SPE_BRANCH_SUMS_H
#define PL_QUERY_SPE_BRANCH_SUMS_H

#include "query/branch.h"
#include "query/spe/sums.h"
#include "query/tally.h"

struct pl_keyed_leaf {
    uint64_t key; /* top-down, the deepest node on its path; bottom-up, its innermost function */
    const struct pl_operation_leaf *leaf;
};

/* It lasts as long as the request. `branches` is null unless the data source has operations. */
struct pl_branch_sums {
    const struct pl_branches *branches;
    struct pl_keyed_leaf *leaves; /* by key */
    size_t count;
};

struct pl_error *pl_branch_sums_init(struct pl_branch_sums *sums,
                                     const struct pl_branches *branches);

/* The columns of all the operations in and below a branch, if there are such columns. */
void pl_table_put_branch_sum(struct pl_table *table, const struct pl_branch_sums *sums,
                             const struct pl_branch *branch);
/* Sums them by their innermost functions into a tally, if the data source has operations. */
struct pl_error *pl_tally_branch_sums(const struct pl_branches *branches,
                                      const struct pl_branch *branch, struct pl_tally *tally);

#endif
