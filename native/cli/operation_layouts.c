/* Operations have no callers, so their latency and misses take the place of the totals. */
#include "cli/operation_layouts.h"

#include "base/compiler.h"

#define FIGURES "total_latency_mean l1d_miss l1d_miss_percent llc_miss tlb_miss mispredicted "

struct pl_layout pl_layout_with_operations(const struct pl_listed_view *view,
                                           const struct pl_table *table)
{
    static const char *const columns[] = {
        [PL_VIEW_FUNCTIONS] = "self_percent self " FIGURES "function image hot_file+hot_line",
        [PL_VIEW_CALL_PATHS] = "total_percent total " FIGURES "function",
        [PL_VIEW_LINES] = "self_percent self " FIGURES "file+line function",
        [PL_VIEW_FILE_LINES] = "self_percent self " FIGURES "line function",
        [PL_VIEW_SOURCE] = "self_percent self " FIGURES "line text",
        [PL_VIEW_INSTRUCTIONS] = "self_percent self " FIGURES "address mnemonic operands file+line",
    };
    struct pl_layout layout = view->layout;
    if (view->view < PL_COUNT_OF(columns) && columns[view->view] &&
        pl_table_find_column(table, "operations") != PL_NO_ID)
        layout.columns = columns[view->view];
    return layout;
}
