/* The list of views. */
#include "cli/view_list.h"

#include "base/text.h"

/* clang-format off */
static const struct pl_listed_view VIEWS[] = {
    {"functions", PL_VIEW_FUNCTIONS, PL_VIEW_IS_RANKING | PL_VIEW_NEEDS_CODE,
     {"self_percent self total_percent total function image hot_file+hot_line",
      .bar = "self_percent"}},
    {"summary", PL_VIEW_SUMMARY, 0,
     {.columns = "source samples lost lost_percent throttled_percent unresolved_percent "
                 "truncated_percent"}},
    {"call-paths", PL_VIEW_CALL_PATHS, PL_VIEW_NEEDS_CODE,
     {"total_percent total self function stack_bytes file+line",
      .bar = "total_percent", .is_tree = true, .hides_zeros = true}},
    {"lines", PL_VIEW_LINES, PL_VIEW_IS_RANKING,
     {"self_percent self total file+line function image", .bar = "self_percent"}},
    {"source", PL_VIEW_SOURCE, PL_VIEW_NEEDS_FUNCTION | PL_VIEW_NEEDS_SOURCES | PL_VIEW_SHOWS_SKID,
     {"self_percent self total line text",
      .bar = "self_percent", .section = "file", .hides_zeros = true}},
    {"instructions", PL_VIEW_INSTRUCTIONS,
     PL_VIEW_NEEDS_FUNCTION | PL_VIEW_NEEDS_CODE | PL_VIEW_SHOWS_SKID,
     {"self_percent self total address mnemonic operands target_name file+line",
      .bar = "self_percent", .section = "symbol", .hides_zeros = true}},
    {"callers", PL_VIEW_CALLERS, PL_VIEW_IS_RANKING | PL_VIEW_NEEDS_FUNCTION,
     {"function_percent samples function image file+line", .bar = "function_percent"}},
    {"callees", PL_VIEW_CALLEES, PL_VIEW_IS_RANKING | PL_VIEW_NEEDS_FUNCTION,
     {"function_percent samples function image file+line", .bar = "function_percent"}},
    {"call-graph", PL_VIEW_CALL_GRAPH, PL_VIEW_IS_RANKING,
     {"samples_percent samples caller callee", .bar = "samples_percent"}},
    {"call-graph-boxes", PL_VIEW_CALL_GRAPH_BOXES, PL_VIEW_IS_RANKING,
     {.columns = "total_percent self_percent layer x y function"}},
    {"flame-graph", PL_VIEW_FLAME_GRAPH, 0,
     {"total_percent total x width function", .bar = "total_percent", .is_tree = true}},
    {"stack", PL_VIEW_STACK, PL_VIEW_IS_RANKING | PL_VIEW_NEEDS_CODE,
     {.columns = "frame_bytes frame_kind code_bytes function image file+line"}},
    {"thread-stacks", PL_VIEW_THREAD_STACKS, PL_VIEW_IS_RANKING | PL_VIEW_NEEDS_CODE,
     {.columns = "stack_bytes measured_bytes frames tid thread largest_bytes largest_function"}},
    {"deepest-paths", PL_VIEW_DEEPEST_PATHS, PL_VIEW_NEEDS_CODE,
     {"tid stack_bytes frame_bytes frame_kind function file+line",
      .section = "thread", .is_tree = true}},
    {"memory", PL_VIEW_MEMORY, PL_VIEW_IS_RANKING,
     {"samples_percent samples stores l1d_miss total_latency_mean threads sharing node address "
      "variables function", .bar = "samples_percent"}},
    {"memory-accesses", PL_VIEW_MEMORY_ACCESSES, PL_VIEW_IS_RANKING,
     {.columns = "node offset loads stores l1d_miss total_latency_mean sharing tid variable "
                 "instruction function file+line"}},
    {"threads", PL_VIEW_THREADS, PL_VIEW_IS_RANKING,
     {"samples_percent samples pid process tid thread", .bar = "samples_percent"}},
    {"cores", PL_VIEW_CORES, 0, {"cpu cluster design samples_percent samples", .bar = "samples_percent"}},
    {"images", PL_VIEW_IMAGES, PL_VIEW_IS_RANKING,
     {"samples_percent samples affected status has_symbols has_lines has_frame_tables image",
      .notes = "searched remedy"}},
    {"files", PL_VIEW_FILES, PL_VIEW_IS_RANKING | PL_VIEW_NEEDS_SOURCES,
     {.columns = "self_percent self is_kept is_changed is_newer file found"}},
    {"file-lines", PL_VIEW_FILE_LINES, PL_VIEW_NEEDS_FUNCTION,
     {"self_percent self total line function", .bar = "self_percent", .section = "file"}},
    {"truncations", PL_VIEW_TRUNCATIONS, 0,
     {"samples_percent samples reason image", .notes = "text remedy"}},
    {"findings", PL_VIEW_FINDINGS, 0, {0}},
    {"warnings", PL_VIEW_WARNINGS, 0, {"kind percent", .notes = "text remedy"}},
    {"info", PL_VIEW_INFO, 0,
     {"", .notes = "input command host kernel arch cores duration stopped is_incomplete"}},
    {"timings", PL_VIEW_TIMINGS, PL_VIEW_IS_RANKING,
     {"duration_percent duration stage image", .bar = "duration_percent"}},
    {"stops", PL_VIEW_STOPS, 0, {.columns = "time duration is_left_out pid process"}},
    {"counters", PL_VIEW_COUNTERS, 0,
     {.columns = "counter unit class readings sum minimum maximum mean"}},
    {"readings", PL_VIEW_READINGS, PL_VIEW_IS_RANKING, {0}},
    {"series", PL_VIEW_SERIES, 0, {.columns = "series unit class has_cores has_threads title"}},
    {"timeline", PL_VIEW_TIMELINE, 0,
     {"time cpu value mean minimum maximum total known_percent unit", .section = "series"}},
    {"expression", PL_VIEW_EXPRESSION, 0, {"is_valid start length series", .notes = "mistake"}},
    {"snippets", PL_VIEW_SNIPPETS, 0, {"is_available unit title", .notes = "expression missing"}},
    {"correlation", PL_VIEW_CORRELATION, 0, {0}},
    {"thread-states", PL_VIEW_THREAD_STATES, 0,
     {"time state running_percent waiting_percent blocked_percent cpu tid thread",
      .section = "process"}},
    {"thread-times", PL_VIEW_THREAD_TIMES, PL_VIEW_IS_RANKING,
     {.columns = "running waiting blocked last_state since pid process tid thread"}},
    {"waits", PL_VIEW_WAITS, PL_VIEW_IS_RANKING,
     {.columns = "time duration is_over tid thread call function file+line waker waker_function"}},
    {"log", PL_VIEW_LOG, 0, {.columns = "time duration kind tid thread group channel text"}},
    {"spans", PL_VIEW_SPANS, PL_VIEW_IS_RANKING,
     {.columns = "count total mean minimum maximum maximum_time span"}},
    {"ranges", PL_VIEW_RANGES, 0, {0}},
    {"tracks", PL_VIEW_TRACKS, 0, {.columns = "track kind count pid tid thread group channel"}},
    {"track-items", PL_VIEW_TRACK_ITEMS, 0, {.columns = "track depth time duration count text"}},
    {"picture", PL_VIEW_PICTURE, 0, {0}},
};
/* clang-format on */

struct pl_error *pl_view_named(const char *name, const struct pl_listed_view **view)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (size_t index = 0; index < PL_COUNT_OF(VIEWS); index++) {
        if (!name || pl_equals(name, VIEWS[index].name)) {
            *view = &VIEWS[index];
            return NULL;
        }
        pl_buffer_print(&names, "%s%s", index ? ", " : "", VIEWS[index].name);
    }
    return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT, "there is no view \"%s\"", name),
                           "choose one of: %s", pl_buffer_text(&names));
}
