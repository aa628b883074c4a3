/* Part of pathline.h: what differs between runs. */
#ifndef PATHLINE_COMPARE_H
#define PATHLINE_COMPARE_H

#include "query.h"

struct pl_run {
    uint32_t size;
    uint32_t reserved; /* 0 */
    struct pl_report *report;
    const struct pl_selection *selection; /* null for all */
};

enum pl_comparison_flag {
    /* Judge and order by shares of each side's whole, for runs that did unequal work. */
    PL_COMPARE_BY_SHARE = 1,
};

#define PL_MAX_RUNS 100U

/* Each side has from one to PL_MAX_RUNS runs. Its figures are the means of its runs. */
struct pl_comparison {
    uint32_t size;
    uint32_t flags; /* enum pl_comparison_flag */
    const struct pl_run *before;
    const struct pl_run *after;
    uint32_t before_count;
    uint32_t after_count;
    double limit_percent; /* by how much the total may rise without being a regression */
};

/* Like pl_query_run, for the views that docs/compare.md lists. The query's own selection is
 * ignored, and the table outlives the reports. Runs whose data sources measure different things
 * fail with PL_ERROR_UNSUPPORTED. */
PL_API struct pl_error *pl_compare(const struct pl_comparison *comparison,
                                   const struct pl_query *query, struct pl_cancel *cancel,
                                   struct pl_table **table);

/* Like pl_export. The one format is PL_EXPORT_SVG, of the view PL_VIEW_FLAME_GRAPH. */
PL_API struct pl_error *pl_compare_export(const struct pl_comparison *comparison,
                                          const struct pl_query *query,
                                          enum pl_export_format format, int fd,
                                          struct pl_cancel *cancel);

#endif
