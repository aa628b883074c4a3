/* A few lines under a summary, or for --timings. */
#include "cli/timings.h"

#include "cli/console.h"
#include "query/cells.h"
#include "query/formats/sink.h"

struct pl_error *pl_print_timings(struct pl_report *report, double least_percent, FILE *stream)
{
    struct pl_query query = {.size = sizeof query, .view = PL_VIEW_TIMINGS};
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_query_run(report, &query, NULL, &table));
    if (!pl_table_row_count(table))
        return NULL;
    fprintf(stream, "The analysis took %.3f s:\n", pl_cell_real(table, 0, "whole_duration"));
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        double percent = pl_cell_real(table, row, "duration_percent");
        if (percent < least_percent)
            break;
        PL_AUTO_BUFFER struct pl_buffer what = {0};
        pl_put_escaped(&what, pl_cell_text(table, row, "stage"), NULL);
        pl_buffer_print(&what, "%s", *pl_cell_text(table, row, "image") ? ": " : "");
        pl_put_escaped(&what, pl_cell_text(table, row, "image"), NULL);
        fprintf(stream, "%9.3f s %5.1f%%  %s\n", pl_cell_real(table, row, "duration"), percent,
                pl_buffer_text(&what));
    }
    return NULL;
}
