/* The costs of functions, lines or call paths on both sides, and what to make of their differences.
 *
 * Add the costs of one run to the entries, close the run, and go on to the next. Then judge.
 */
#ifndef PL_QUERY_COMPARE_LEDGER_H
#define PL_QUERY_COMPARE_LEDGER_H

#include "query/compare/runs.h"
#include "query/tally.h"

enum pl_cost_kind {
    PL_SELF,
    PL_TOTAL,
    PL_COST_KIND_COUNT,
};

/* Sums over the runs of one side. */
struct pl_side_cost {
    double amount;
    double share;
    double squares; /* of whichever of the two is judged */
    uint64_t samples;
};

struct pl_difference {
    struct pl_cost open; /* of the run that is being added */
    struct pl_side_cost sides[PL_SIDE_COUNT];
    double chance;
};

struct pl_ledger_entry {
    struct pl_difference costs[PL_COST_KIND_COUNT];
};

/* Start from a zeroed one with `runs` set. */
struct pl_ledger {
    struct pl_runs *runs;
    PL_VECTOR(struct pl_ledger_entry) entries;
};

void pl_ledger_deinit(struct pl_ledger *ledger);

/* Makes the entry, and all before it, if they are new. */
struct pl_error *pl_ledger_add(struct pl_ledger *ledger, uint32_t entry, struct pl_cost self,
                               struct pl_cost total);
void pl_ledger_close_run(struct pl_ledger *ledger, const struct pl_compared_run *run);
/* Adds and closes a run, whose `rule` gives entries as the subjects of its keys. */
struct pl_error *pl_ledger_tally(struct pl_ledger *ledger, struct pl_compared_run *run,
                                 pl_tally_rule *rule, const void *context);
struct pl_error *pl_ledger_judge(struct pl_ledger *ledger);
/* Lists the entries by their differences in `self`, then `total`. It lasts as long as the runs. */
struct pl_error *pl_ledger_rank(const struct pl_ledger *ledger, uint32_t **order);

/* The mean amount or share, whichever the comparison judges. */
double pl_ledger_level(const struct pl_ledger *ledger, const struct pl_difference *cost,
                       enum pl_side side);
double pl_ledger_change(const struct pl_ledger *ledger, const struct pl_difference *cost);

static inline bool pl_difference_is_sampled(const struct pl_difference *cost)
{
    return cost->sides[PL_BEFORE].samples || cost->sides[PL_AFTER].samples;
}

/* For sorting: significant differences first, and then the larger. */
int pl_ledger_order(const struct pl_ledger *ledger, const struct pl_difference *left,
                    const struct pl_difference *right);

/* "more", "less", "noise" or, for a chance of NaN, "unknown". */
const char *pl_verdict(double difference, double chance);

/* The columns of both costs, and `heat`. */
void pl_table_add_difference_columns(struct pl_table *table, const struct pl_ledger *ledger);
void pl_table_put_differences(struct pl_table *table, const struct pl_ledger *ledger,
                              uint32_t entry);

/* As PL_FUNCTION_COLUMNS, for an index of the runs' functions. */
void pl_table_put_matched_function(struct pl_table *table, const struct pl_runs *runs,
                                   uint32_t function);

#endif
