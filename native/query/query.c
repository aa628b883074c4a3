/* Runs a query: picks its view. */
#include "base/c_locale.h"
#include "query/views.h"

static pl_view_function *const VIEWS[] = {
    [PL_VIEW_SUMMARY] = pl_view_summary,
    [PL_VIEW_FUNCTIONS] = pl_view_functions,
    [PL_VIEW_CALL_PATHS] = pl_view_call_paths,
    [PL_VIEW_LINES] = pl_view_lines,
    [PL_VIEW_IMAGES] = pl_view_images,
    [PL_VIEW_WARNINGS] = pl_view_warnings,
    [PL_VIEW_FINDINGS] = pl_view_findings,
    [PL_VIEW_FILE_LINES] = pl_view_file_lines,
    [PL_VIEW_INFO] = pl_view_info,
    [PL_VIEW_TIMINGS] = pl_view_timings,
    [PL_VIEW_THREADS] = pl_view_threads,
    [PL_VIEW_CORES] = pl_view_cores,
    [PL_VIEW_CALLERS] = pl_view_callers,
    [PL_VIEW_CALLEES] = pl_view_callees,
    [PL_VIEW_SOURCE] = pl_view_source,
    [PL_VIEW_INSTRUCTIONS] = pl_view_instructions,
    [PL_VIEW_CALL_GRAPH] = pl_view_call_graph,
    [PL_VIEW_CALL_GRAPH_BOXES] = pl_view_call_graph_boxes,
    [PL_VIEW_STACK] = pl_view_stack,
    [PL_VIEW_THREAD_STACKS] = pl_view_thread_stacks,
    [PL_VIEW_DEEPEST_PATHS] = pl_view_deepest_paths,
    [PL_VIEW_FLAME_GRAPH] = pl_view_flame_graph,
    [PL_VIEW_FILES] = pl_view_files,
    [PL_VIEW_TRUNCATIONS] = pl_view_truncations,
    [PL_VIEW_COUNTERS] = pl_view_counters,
    [PL_VIEW_TIMELINE] = pl_view_timeline,
    [PL_VIEW_READINGS] = pl_view_readings,
    [PL_VIEW_SERIES] = pl_view_series,
    [PL_VIEW_EXPRESSION] = pl_view_expression,
    [PL_VIEW_SNIPPETS] = pl_view_snippets,
    [PL_VIEW_CORRELATION] = pl_view_correlation,
    [PL_VIEW_THREAD_STATES] = pl_view_thread_states,
    [PL_VIEW_THREAD_TIMES] = pl_view_thread_times,
    [PL_VIEW_STOPS] = pl_view_stops,
    [PL_VIEW_WAITS] = pl_view_waits,
    [PL_VIEW_LOG] = pl_view_log,
    [PL_VIEW_SPANS] = pl_view_spans,
    [PL_VIEW_RANGES] = pl_view_ranges,
    [PL_VIEW_TRACKS] = pl_view_tracks,
    [PL_VIEW_TRACK_ITEMS] = pl_view_track_items,
    [PL_VIEW_PICTURE] = pl_view_picture,
    [PL_VIEW_MEMORY] = pl_view_memory,
    [PL_VIEW_MEMORY_ACCESSES] = pl_view_memory_accesses,
};

struct pl_error *pl_query_run(struct pl_report *report, const struct pl_query *query,
                              struct pl_cancel *cancel, struct pl_table **table)
{
    PL_USE_C_LOCALE();
    PL_AUTO_REQUEST struct pl_request request;
    PL_TRY(pl_request_init(&request, report, query, cancel));
    /* These describe the data source itself. */
    if (request.query.view == PL_VIEW_SUMMARY || request.query.view == PL_VIEW_WARNINGS)
        request.measure = PL_NONE;
    uint32_t view = request.query.view;
    if (view >= PL_COUNT_OF(VIEWS))
        return pl_error_create(PL_ERROR_UNSUPPORTED, "Pathline " PL_VERSION " has no view %u",
                               view);
    return VIEWS[view](&request, table);
}
