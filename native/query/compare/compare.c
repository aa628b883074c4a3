/* Runs a comparison: picks its view. */
#include "base/c_locale.h"
#include "query/compare/runs.h"
#include "query/formats/pictures.h"

static pl_comparison_view *const VIEWS[] = {
    [PL_VIEW_SUMMARY] = pl_compare_summary,         [PL_VIEW_WARNINGS] = pl_compare_warnings,
    [PL_VIEW_FUNCTIONS] = pl_compare_functions,     [PL_VIEW_LINES] = pl_compare_lines,
    [PL_VIEW_FILE_LINES] = pl_compare_lines,        [PL_VIEW_CALL_PATHS] = pl_compare_call_paths,
    [PL_VIEW_FLAME_GRAPH] = pl_compare_flame_graph, [PL_VIEW_COUNTERS] = pl_compare_counters,
};

struct pl_error *pl_compare(const struct pl_comparison *comparison, const struct pl_query *query,
                            struct pl_cancel *cancel, struct pl_table **table)
{
    PL_USE_C_LOCALE();
    PL_CLEANUP(pl_runs_deinit) struct pl_runs runs;
    PL_TRY(pl_runs_init(&runs, comparison, query, cancel));
    uint32_t view = runs.query.view;
    if (view >= PL_COUNT_OF(VIEWS) || !VIEWS[view])
        return pl_error_create(PL_ERROR_UNSUPPORTED, "a comparison has no view %u", view);
    return VIEWS[view](&runs, table);
}

struct pl_error *pl_compare_export(const struct pl_comparison *comparison,
                                   const struct pl_query *query, enum pl_export_format format,
                                   int fd, struct pl_cancel *cancel)
{
    PL_USE_C_LOCALE();
    PL_CLEANUP(pl_runs_deinit) struct pl_runs runs;
    PL_TRY(pl_runs_init(&runs, comparison, query, cancel));
    if (format != PL_EXPORT_SVG || runs.query.view != PL_VIEW_FLAME_GRAPH)
        return pl_error_create(PL_ERROR_UNSUPPORTED,
                               "of a comparison, only the flame graph can be exported, as SVG");
    runs.query.min_percent = PL_MAX(runs.query.min_percent, PL_NARROWEST_BOX_PERCENT);
    PL_AUTO_TABLE struct pl_table *summary = NULL;
    PL_AUTO_TABLE struct pl_table *boxes = NULL;
    PL_TRY(pl_compare_summary(&runs, &summary));
    PL_TRY(pl_compare_flame_graph(&runs, &boxes));
    PL_AUTO_SINK struct pl_sink sink = {.fd = fd, .name = "the export"};
    pl_draw_difference_graph(boxes, summary, &sink.waiting);
    return pl_sink_flush(&sink);
}
