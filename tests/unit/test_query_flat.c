/* Selections, and the views that are plain lists. */
#include <math.h>

#include "base/text.h"
#include "query/cost.h"
#include "support/check.h"
#include "support/sketch.h"

static void add_program(struct sketch *sketch)
{
    sketch_add(sketch, "main@5;parse@12>next@40", 6);
    sketch_add(sketch, "main@5;parse@14", 2);
    sketch_add(sketch, "main@6;walk@21;walk@21;walk@23", 3, .cpu = 1);
    sketch_add(sketch, "start;walk@23", 4, .thread = 1, .cpu = 1);
    sketch_add(sketch, "start;next@41", 5, .thread = 2);
}

static void functions_count_recursion_once(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    sketch_query(sketch, PL_VIEW_FUNCTIONS);
    assert_cells(sketch, "function self total total_percent instances is_inlined hot_line",
                 "next 11 11 55 2 1 40 | walk 7 7 35 4 0 23 | parse 2 8 40 1 0 14 | "
                 "main 0 11 55 1 0 5 | start 0 9 45 2 0 -");
}

static void functions_are_the_same_without_instances(void **state)
{
    struct sketch *sketch = *state;
    const char *columns = "function self total total_percent self_error is_inlined hot_line";
    add_program(sketch);
    sketch_add(sketch, "start;?;?;walk@23;?", 2);
    for (uint32_t flags = 0; flags <= PL_QUERY_NO_INLINE; flags++) {
        sketch_query(sketch, PL_VIEW_FUNCTIONS, .flags = flags);
        PL_AUTO_FREE char *expected = strdup(sketch_cells(sketch, columns));
        sketch_query(sketch, PL_VIEW_FUNCTIONS, .flags = flags | PL_QUERY_NO_INSTANCES);
        assert_cells(sketch, columns, expected);
    }
    sketch_query(sketch, PL_VIEW_FUNCTIONS, .flags = PL_QUERY_NO_INSTANCES, .filter = "WALK");
    assert_cells(sketch, "function instances", "walk -");
}

static void without_inlines_a_frame_is_its_symbol(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    sketch_query(sketch, PL_VIEW_FUNCTIONS, .flags = PL_QUERY_NO_INLINE, .filter = "E");
    assert_cells(sketch, "function self hot_line line code_bytes",
                 "parse 8 12 1 64 | next 5 41 1 64");
}

static void every_condition_narrows_the_selection(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    const uint32_t ids[] = {10, 11, 20, 1};
    const struct {
        struct pl_selection *selection;
        const char *samples;
    } cases[] = {
        {SELECT(.pids = &ids[0], .pid_count = 1), "15 | 0"},
        {SELECT(.tids = &ids[1], .tid_count = 2), "9 | 0"},
        {SELECT(.pids = &ids[0], .pid_count = 1, .tids = &ids[1], .tid_count = 2), "4 | 0"},
        {SELECT(.cpus = &ids[3], .cpu_count = 1), "7 | 0"},
        {SELECT(.from_ns = 6 * PL_NS_PER_MS, .to_ns = 8 * PL_NS_PER_MS), "2 | 0"},
        {SELECT(.from_ns = 6 * PL_NS_PER_MS + 1, .to_ns = 8 * PL_NS_PER_MS + 1), "2 | 0"},
        {SELECT(.from_ns = 10 * PL_NS_PER_MS, .cpus = &ids[3], .cpu_count = 1), "5 | 0"},
        {SELECT(.from_ns = UINT64_MAX), "0 | 0"},
        {SELECT(.to_ns = UINT64_MAX), "20 | 0"},
    };
    for (size_t index = 0; index < PL_COUNT_OF(cases); index++) {
        sketch_query(sketch, PL_VIEW_SUMMARY, .selection = cases[index].selection);
        assert_cells(sketch, "samples", cases[index].samples);
    }
}

static void a_time_range_cuts_across_segments(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "early", PL_SEGMENT_MAX_ROWS + 10);
    sketch_add(sketch, "late", 2 * PL_SEGMENT_MAX_ROWS);
    sketch_query(sketch, PL_VIEW_FUNCTIONS,
                 .selection =
                     SELECT(.from_ns = 65000 * PL_NS_PER_MS, .to_ns = 150000 * PL_NS_PER_MS));
    assert_cells(sketch, "function self", "late 84454 | early 546");
}

static void choices_ignore_their_own_condition(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    const uint32_t tid = 11;
    const uint32_t cpu = 1;
    struct pl_selection *selection =
        SELECT(.tids = &tid, .tid_count = 1, .cpus = &cpu, .cpu_count = 1);
    sketch_query(sketch, PL_VIEW_THREADS, .selection = selection);
    assert_cells(sketch, "process tid samples", "app 11 4 | app 10 3 | other 20 0");
    sketch_query(sketch, PL_VIEW_CORES, .selection = selection);
    assert_cells(sketch, "cpu samples", "0 0 | 1 4");
}

static void shares_go_by_weight(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "often", 9, .weight = 10);
    sketch_add(sketch, "long", 1, .weight = 910);
    sketch_query(sketch, PL_VIEW_FUNCTIONS);
    assert_cells(sketch, "function self self_weight self_percent", "long 1 910 91 | often 9 90 9");
    /* One sample carries nearly all the weight, so little is known. */
    assert_true(cell_real(sketch->table, 0, "self_error") > 50);
}

static void the_sampling_error_is_wilsons(void **state)
{
    (void)state;
    /* The 95% intervals for 81 of 263, and 0 of 20, are 0.2553 to 0.3662 and 0 to 0.1611. */
    assert_float_equal(pl_sampling_error(81.0 / 263, 263), (0.3662 - 81.0 / 263), 1e-4);
    assert_float_equal(pl_sampling_error(0, 20), 0.1611, 1e-4);
    assert_true(isnan(pl_sampling_error(0, 0)));
}

static void lines_and_their_heat(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    sketch_add(sketch, "?", 1);
    sketch_query(sketch, PL_VIEW_LINES);
    assert_cells(sketch, "line function self",
                 "23 walk 7 | 40 next 6 | 41 next 5 | 14 parse 2 | 0 [libbare.so] 1");
    sketch_query(sketch, PL_VIEW_LINES, .function = sketch_function(sketch, "walk"));
    assert_cells(sketch, "line self total", "23 7 7 | 21 0 3");
    sketch_query(sketch, PL_VIEW_FILE_LINES, .file = SKETCH_FILE, .flags = PL_QUERY_NO_INLINE,
                 .selection = SELECT(.to_ns = 8 * PL_NS_PER_MS));
    assert_cells(sketch, "line self total rank", "5 0 8 - | 12 6 6 1 | 14 2 2 2");
    assert_float_equal(cell_real(sketch->table, 2, "heat"), (1.0 / 3), 1e-6);
}

static void sources_stand_side_by_side(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@5;sum@10", 4);
    sketch_add(sketch, "main@5;sum@10", 1, .source = 1);
    sketch_add(sketch, "main@6;chase@20", 3, .source = 1);
    sketch_query(sketch, PL_VIEW_LINES, .flags = PL_QUERY_ALL_SOURCES);
    assert_cells(sketch, "line self self:misses:p self_percent:misses:p", "10 4 1 25 | 20 0 3 75");
    sketch_query(sketch, PL_VIEW_FILE_LINES, .file = SKETCH_FILE, .flags = PL_QUERY_ALL_SOURCES);
    assert_cells(sketch, "line self function", "5 0 main | 10 4 sum | 20 0 chase");
    sketch_query(sketch, PL_VIEW_FUNCTIONS, .flags = PL_QUERY_ALL_SOURCES,
                 .selection = SELECT(.source = "misses"));
    assert_cells(sketch, "function self self:timer", "chase 3 0 | sum 1 4 | main 0 0");
}

static void callers_and_callees(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    sketch_query(sketch, PL_VIEW_CALLERS, .function = sketch_function(sketch, "walk"));
    assert_cells(sketch, "function samples", "start 4 | main 3 | walk 3");
    sketch_query(sketch, PL_VIEW_CALLEES, .function = sketch_function(sketch, "parse"));
    assert_cells(sketch, "function samples function_percent is_inlined", "next 6 75 1");
}

static void lacks_are_counted_and_explained(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@1", 110);
    sketch_add(sketch, "main@1;?", 20);
    sketch_add(sketch, "!2;?", 30);
    sketch_add(sketch, "!2;?;callback@9", 30);
    sketch_add(sketch, "!1;deep@3", 10);
    sketch->model.sources.items[0].lost = 50;
    sketch->model.sources.items[0].throttles = 2;
    sketch->model.sources.items[0].throttled_ns = 20 * PL_NS_PER_MS;
    sketch->model.sources.items[0].skipped_caller = 4;
    assert_true(pl_vector_push(&sketch->model.warnings,
                               (struct pl_report_warning){"stored", "cause", "remedy"}));
    sketch_query(sketch, PL_VIEW_SUMMARY);
    assert_cells(sketch, "lost_percent throttled_percent unresolved truncated_percent is_selected",
                 "20 5 50 35 1 | 0 0 0 0 0");
    sketch_query(sketch, PL_VIEW_IMAGES);
    assert_cells(sketch, "image status samples total unresolved truncated affected remedy",
                 "libbare.so missing 50 80 50 60 80 find libbare.so | app found 150 170 0 10 0 - | "
                 "[kernel] found 0 0 0 0 0 -");
    sketch_query(sketch, PL_VIEW_TRUNCATIONS);
    assert_cells(sketch, "reason samples image", "image-missing 60 libbare.so | stack-copy 10 app");
    sketch_query(sketch, PL_VIEW_WARNINGS);
    assert_cells(sketch, "kind percent is_severe needs_images",
                 "stored - 0 0 | lost 20 1 0 | throttled 5 0 0 | unresolved 25 1 1 | "
                 "truncated 5 0 0 | truncated 30 1 1 | skipped-caller 2 0 0");
    assert_string_equal(cell_text(sketch->table, 3, "remedy"), "find libbare.so");
}

static void a_sound_profile_has_no_warnings(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@1", 500);
    assert_int_equal(pl_table_row_count(sketch_query(sketch, PL_VIEW_WARNINGS)), 0);
    sketch_query(sketch, PL_VIEW_WARNINGS, .selection = SELECT(.from_ns = PL_NS_PER_SECOND));
    assert_cells(sketch, "text remedy", "the selection holds no samples widen the selection");
}

static void losses_and_readings_follow_the_time_range(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main", 30);
    assert_true(pl_vector_push(&sketch->model.counters,
                               (struct pl_report_counter){"heat", "Heat", "C", 1, .scale = 0.5}));
    for (uint64_t index = 0; index < 3; index++) {
        uint64_t row[PL_STREAM_COLUMN_COUNT] = {SKETCH_START_NS + index * 10 * PL_NS_PER_MS,
                                                PL_NONE, PL_NONE, 7 + index};
        assert_ok(pl_writer_add_row(sketch->writer, PL_STREAM_LOSSES, 0, row));
        row[PL_STREAM_VALUE] = (uint64_t)(10 * (int64_t)index - 14);
        assert_ok(pl_writer_add_row(sketch->writer, PL_STREAM_COUNTER, 0, row));
    }
    struct pl_selection *later = SELECT(.from_ns = 5 * PL_NS_PER_MS);
    sketch_query(sketch, PL_VIEW_SUMMARY, .selection = later);
    assert_cells(sketch, "lost", "17 | 0");
    sketch_query(sketch, PL_VIEW_READINGS, .selection = later);
    assert_cells(sketch, "time counter cpu value", "0.01 heat - -2 | 0.02 heat - 3");
    sketch_query(sketch, PL_VIEW_COUNTERS);
    assert_cells(sketch, "class readings sum minimum maximum mean", "absolute 3 - -7 3 -2");
}

static void stack_use_is_summed_along_paths(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@1;big@2>tiny@3;kernel_read", 1, .stack_pointer = 8000 - 1032);
    sketch_add(sketch, "main@1;small@4;small@4", 5, .stack_pointer = 8000 - 64);
    sketch_add(sketch, "start;grows", 1, .thread = 1);
    sketch_frame_size(sketch, "main", 32, PL_FRAME_FIXED);
    sketch_frame_size(sketch, "big", 1000, PL_FRAME_FIXED);
    sketch_frame_size(sketch, "small", 16, PL_FRAME_FIXED);
    sketch_frame_size(sketch, "grows", 48, PL_FRAME_VARIABLE);
    sketch_query(sketch, PL_VIEW_STACK);
    assert_cells(sketch, "function frame_bytes frame_kind",
                 "big 1000 fixed | grows 48 variable | main 32 fixed | small 16 fixed | "
                 "kernel_read - unknown | start - unknown");
    sketch_query(sketch, PL_VIEW_FUNCTIONS, .filter = "tiny");
    assert_cells(sketch, "frame_bytes frame_kind code_bytes", "- inlined -");
    sketch_query(sketch, PL_VIEW_THREAD_STACKS);
    assert_cells(sketch, "tid stack_bytes is_stack_exact frames measured_bytes largest_function",
                 "10 1032 1 2 1016 big | 11 48 0 2 - grows");
    sketch_query(sketch, PL_VIEW_DEEPEST_PATHS);
    assert_cells(sketch, "tid function stack_bytes",
                 "10 main 32 | 10 big 1032 | 11 start 0 | 11 grows 48");
    sketch_query(sketch, PL_VIEW_CALL_PATHS, .flags = PL_QUERY_MERGE_THREADS);
    assert_cells(
        sketch, "function stack_bytes is_stack_exact",
        "main 32 1 | small 48 1 | small 64 1 | big 1032 1 | tiny 1032 1 | kernel_read - 0 | "
        "start - 0 | grows 48 0");
}

static void pointers_into_other_stacks_are_not_measured(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "!5;??;kernel_execve", 1, .stack_pointer = 900000);
    sketch_add(sketch, "main", 1, .stack_pointer = 8000);
    sketch_add(sketch, "main;a;b", 1, .stack_pointer = 7900);
    sketch_add(sketch, "start", 1, .thread = 1, .stack_pointer = UINT64_C(0x7f0000000000));
    sketch_add(sketch, "start;handler", 1, .thread = 1, .stack_pointer = 0x500000);
    sketch_query(sketch, PL_VIEW_THREAD_STACKS);
    assert_cells(sketch, "tid measured_bytes", "10 100 | 11 -");
}

static void wrong_requests_say_why(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    assert_fails(sketch_try(sketch, (struct pl_query){.selection = SELECT(.source = "cycles")}),
                 PL_ERROR_NOT_FOUND, "no data source \"cycles\"");
    assert_fails(
        sketch_try(sketch, (struct pl_query){.selection = SELECT(.from_ns = 2, .to_ns = 1)}),
        PL_ERROR_ARGUMENT, "time range");
    assert_fails(sketch_try(sketch, (struct pl_query){.selection = SELECT(.pid_count = 1)}),
                 PL_ERROR_ARGUMENT, "no items");
    assert_fails(sketch_try(sketch, (struct pl_query){.view = 999}), PL_ERROR_UNSUPPORTED, "view");
    assert_fails(sketch_try(sketch, (struct pl_query){.flags = 1 << 20}), PL_ERROR_UNSUPPORTED,
                 "flag");
    assert_fails(sketch_try(sketch, (struct pl_query){.function = 999}), PL_ERROR_ARGUMENT,
                 "no function");
    assert_fails(sketch_try(sketch, (struct pl_query){.view = PL_VIEW_CALLERS}), PL_ERROR_ARGUMENT,
                 "needs a function");
    assert_fails(sketch_try(sketch, (struct pl_query){.view = PL_VIEW_INSTRUCTIONS, .function = 2}),
                 PL_ERROR_NOT_FOUND, "no machine code for main");
}

static void a_report_without_data_sources_gives_empty_tables(void **state)
{
    struct sketch *sketch = *state;
    sketch->model.sources.count = 0;
    const enum pl_view views[] = {
        PL_VIEW_SUMMARY, PL_VIEW_FUNCTIONS,     PL_VIEW_CALL_PATHS, PL_VIEW_LINES,
        PL_VIEW_STACK,   PL_VIEW_THREAD_STACKS, PL_VIEW_CALL_GRAPH, PL_VIEW_CALL_GRAPH_BOXES,
        PL_VIEW_FILES,   PL_VIEW_TIMELINE,      PL_VIEW_TRUNCATIONS};
    for (size_t index = 0; index < PL_COUNT_OF(views); index++)
        assert_int_equal(pl_table_row_count(sketch_query(sketch, views[index])), 0);
    sketch_query(sketch, PL_VIEW_WARNINGS);
    assert_cells(sketch, "text", "the recording holds no samples");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(functions_count_recursion_once),
        sketch_test(functions_are_the_same_without_instances),
        sketch_test(without_inlines_a_frame_is_its_symbol),
        sketch_test(every_condition_narrows_the_selection),
        sketch_test(a_time_range_cuts_across_segments),
        sketch_test(choices_ignore_their_own_condition),
        sketch_test(shares_go_by_weight),
        cmocka_unit_test(the_sampling_error_is_wilsons),
        sketch_test(lines_and_their_heat),
        sketch_test(sources_stand_side_by_side),
        sketch_test(callers_and_callees),
        sketch_test(lacks_are_counted_and_explained),
        sketch_test(a_sound_profile_has_no_warnings),
        sketch_test(losses_and_readings_follow_the_time_range),
        sketch_test(stack_use_is_summed_along_paths),
        sketch_test(pointers_into_other_stacks_are_not_measured),
        sketch_test(wrong_requests_say_why),
        sketch_test(a_report_without_data_sources_gives_empty_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
