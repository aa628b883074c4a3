/* Costs, their shares, and the four columns that show them. */
#ifndef PL_QUERY_COST_H
#define PL_QUERY_COST_H

#include "query/table.h"

struct pl_cost {
    uint64_t samples;
    uint64_t weight;
};

static inline void pl_cost_add(struct pl_cost *sum, struct pl_cost cost)
{
    sum->samples += cost.samples;
    sum->weight += cost.weight;
}

/* For sorting: negative if `left` is the costlier. */
static inline int pl_cost_order(struct pl_cost left, struct pl_cost right)
{
    return left.weight != right.weight ? PL_COMPARE(right.weight, left.weight)
                                       : PL_COMPARE(right.samples, left.samples);
}

/* From 0 to 1: by weight, or by samples if they have no weights. A part is larger than its whole
 * only where absurd weights have made the sum wrap. */
static inline double pl_cost_share(struct pl_cost part, struct pl_cost whole)
{
    if (whole.weight)
        return (double)PL_MIN(part.weight, whole.weight) / (double)whole.weight;
    return whole.samples ? (double)PL_MIN(part.samples, whole.samples) / (double)whole.samples : 0;
}

static inline double pl_cost_percent(struct pl_cost part, struct pl_cost whole)
{
    return 100 * pl_cost_share(part, whole);
}

/* What shares are taken of. */
struct pl_whole {
    struct pl_cost cost;
    /* How many samples of equal weight would tell as much: (sum of w)^2 / (sum of w^2). */
    double effective_samples;
};

/* The whole for shares of `part`, which is some of `whole`. */
struct pl_whole pl_whole_narrow(const struct pl_whole *whole, struct pl_cost part);

/* How far from `share` the truth may be, with 95% confidence; NaN without samples. */
double pl_sampling_error(double share, double effective_samples);

/* clang-format off */
#define PL_COST_COLUMNS(name)                                                                      \
    {name, PL_FORMAT_COUNT}, {name "_percent", PL_FORMAT_PERCENT},                                 \
    {name "_weight", PL_FORMAT_COUNT}, {name "_error", PL_FORMAT_PERCENT}
/* clang-format on */

void pl_table_put_cost(struct pl_table *table, struct pl_cost cost, const struct pl_whole *whole);

static inline struct pl_whole pl_whole_of(struct pl_cost sum, double squared_weights)
{
    double weight = (double)sum.weight;
    return (struct pl_whole){sum,
                             sum.weight ? weight * weight / squared_weights : (double)sum.samples};
}

#endif
