/* The view `timings`: where the analysis that made the report spent its time. */
#include "query/table.h"
#include "query/views.h"

struct ranked_timing {
    uint64_t rank;
    const struct pl_report_timing *timing;
};

struct pl_error *pl_view_timings(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"stage", PL_FORMAT_TEXT},
        {"image", PL_FORMAT_TEXT},
        {"duration", PL_FORMAT_SECONDS},
        {"duration_percent", PL_FORMAT_PERCENT},
        {"whole_duration", PL_FORMAT_SECONDS},
    };
    const struct pl_model *model = request->model;
    struct ranked_timing *ranked;
    PL_TRY_ARRAY(&request->arena, ranked, model->timings.count);
    double whole_ns = 0;
    for (size_t i = 0; i < model->timings.count; i++) {
        const struct pl_report_timing *timing = &model->timings.items[i];
        ranked[i] = (struct ranked_timing){UINT64_MAX - timing->wall_ns, timing};
        whole_ns += (double)timing->wall_ns;
    }
    pl_sort_by_key(ranked, model->timings.count, sizeof *ranked);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t i = 0; i < model->timings.count; i++) {
        const struct pl_report_timing *timing = ranked[i].timing;
        pl_table_put_lasting_text(table, timing->stage);
        pl_table_put_lasting_text(table, timing->image);
        pl_table_put_real(table, (double)timing->wall_ns / PL_NS_PER_SECOND);
        pl_table_put_real(table, timing->wall_ns ? 100 * (double)timing->wall_ns / whole_ns : 0);
        pl_table_put_real(table, whole_ns / PL_NS_PER_SECOND);
    }
    return pl_table_finish(&table, result);
}
