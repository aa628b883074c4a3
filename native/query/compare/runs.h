/* The runs of one comparison, checked and ready to be queried. */
#ifndef PL_QUERY_COMPARE_RUNS_H
#define PL_QUERY_COMPARE_RUNS_H

#include "pathline/compare.h"
#include "query/compare/noise.h"
#include "query/profile.h"

enum pl_side {
    PL_BEFORE,
    PL_AFTER,
    PL_SIDE_COUNT,
};

struct pl_compared_run {
    struct pl_request request;
    enum pl_side side;
    struct pl_whole whole;
    uint32_t *matches; /* for each function of its report: an index of `functions`, or PL_NONE */
};

/* A function as all the runs know it, and as the latest of them describes it. */
struct pl_matched_function {
    const char *name;
    const struct pl_compared_run *run;
    const struct pl_report_function *function;
};

struct pl_runs {
    struct pl_comparison comparison;
    struct pl_query query;
    struct pl_arena arena;
    struct pl_compared_run *items; /* those before, then those after */
    uint32_t count;
    struct pl_estimate totals[PL_SIDE_COUNT];
    bool is_time;
    PL_VECTOR(struct pl_matched_function) functions;
};

/* Deinitialise it even if this fails. */
struct pl_error *pl_runs_init(struct pl_runs *runs, const struct pl_comparison *comparison,
                              const struct pl_query *query, struct pl_cancel *cancel);
void pl_runs_deinit(struct pl_runs *runs);

/* Fills `functions`, and each run's `matches`. */
struct pl_error *pl_runs_match_functions(struct pl_runs *runs);

/* The run whose files and lines a comparison names. */
static inline struct pl_compared_run *pl_runs_latest(const struct pl_runs *runs)
{
    return &runs->items[runs->count - 1];
}

static inline const struct pl_report_source *pl_run_source(const struct pl_compared_run *run)
{
    return &run->request.model->sources.items[run->request.source];
}

/* "the base run", "new run 2". */
const char *pl_run_name(struct pl_runs *runs, const struct pl_compared_run *run);

/* A cost in the comparison's unit. */
static inline double pl_run_amount(const struct pl_runs *runs, const struct pl_compared_run *run,
                                   struct pl_cost cost)
{
    double weight = (double)(run->whole.cost.weight ? cost.weight : cost.samples);
    return runs->is_time ? weight / PL_NS_PER_SECOND : weight;
}

static inline const char *pl_runs_unit(const struct pl_runs *runs)
{
    return runs->is_time ? "s" : "events";
}

static inline bool pl_runs_match(const struct pl_runs *runs, const char *text)
{
    return pl_request_matches(&runs->items[0].request, text);
}

/* The views. docs/compare.md defines their columns. */
typedef struct pl_error *pl_comparison_view(struct pl_runs *runs, struct pl_table **result);

pl_comparison_view pl_compare_summary;
pl_comparison_view pl_compare_warnings;
pl_comparison_view pl_compare_functions;
pl_comparison_view pl_compare_lines;
pl_comparison_view pl_compare_call_paths;
pl_comparison_view pl_compare_flame_graph;
pl_comparison_view pl_compare_counters;

#endif
