/* Comparisons of sketched runs: what is matched with what, and what is refused. */
#include <string.h>

#include "pathline.h"
#include "query/compare/align.h"
#include "source/recording.h"
#include "support/check.h"
#include "support/events.h"

#define ONE_MS .weight = PL_NS_PER_MS

struct pair {
    struct sketch *before;
    struct sketch *after; /* holds the last table */
    struct pl_comparison options;
    const struct pl_selection *selections[2];
};

static int pair_create(void **state)
{
    struct pair *pair = calloc(1, sizeof *pair);
    assert_non_null(pair);
    sketch_create((void **)&pair->before);
    sketch_create((void **)&pair->after);
    pair->before->model.sources.items[1].kind = PL_DATA_SOURCE_EVENT;
    pair->after->model.sources.items[1].kind = PL_DATA_SOURCE_EVENT;
    *state = pair;
    return 0;
}

static int pair_destroy(void **state)
{
    struct pair *pair = *state;
    sketch_destroy((void **)&pair->before);
    sketch_destroy((void **)&pair->after);
    free(pair);
    return 0;
}

#define pair_test(test) cmocka_unit_test_setup_teardown(test, pair_create, pair_destroy)

static struct pl_error *try_query(struct pair *pair, struct pl_query query)
{
    struct pl_run runs[] = {{sizeof *runs, 0, sketch_report(pair->before), pair->selections[0]},
                            {sizeof *runs, 0, sketch_report(pair->after), pair->selections[1]}};
    struct pl_comparison comparison = {
        sizeof comparison,          pair->options.flags, &runs[0], &runs[1], 1, 1,
        pair->options.limit_percent};
    query.size = sizeof query;
    pl_table_destroy(PL_TAKE(pair->after->table));
    return pl_compare(&comparison, &query, NULL, &pair->after->table);
}

#define compare(pair, ...) assert_ok(try_query(pair, (struct pl_query){.view = __VA_ARGS__}))

static struct pl_report_function *function_of(struct sketch *sketch, const char *name)
{
    return &sketch->model.functions.items[sketch_function(sketch, name) - 1];
}

static void functions_match_across_inlining_clones_and_rates(void **state)
{
    struct pair *pair = *state;
    sketch_add(pair->before, "main@1;helper@10", 400, ONE_MS);
    sketch_add(pair->before, "main@2;sort.isra.0", 200, ONE_MS);
    sketch_add(pair->before, "main@3;gone", 30, ONE_MS);
    sketch_add(pair->after, "main@1>helper@10", 200, .weight = 2 * PL_NS_PER_MS);
    sketch_add(pair->after, "main@2;sort.part.1", 150, .weight = 2 * PL_NS_PER_MS);
    sketch_add(pair->after, "main@2;sort.cold", 50, .weight = 2 * PL_NS_PER_MS);
    sketch_add(pair->after, "main@3;rare", 2, .weight = 2 * PL_NS_PER_MS);
    compare(pair, PL_VIEW_FUNCTIONS);
    assert_cells(pair->after, "function self_before self_after self_change_percent self_verdict",
                 "sort 0.2 0.4 100 more | gone 0.03 0 -100 less | rare 0 0.004 - noise | "
                 "main 0 0 - noise | helper 0.4 0.4 0 noise");
    compare(pair, PL_VIEW_CALL_PATHS, .filter = "HELP");
    assert_cells(pair->after, "depth function total_before_samples total_after_samples is_inlined",
                 "0 main 630 402 0 | 1 helper 400 200 1");
}

static void namesakes_are_told_apart_by_their_files(void **state)
{
    struct pair *pair = *state;
    struct sketch *sketches[] = {pair->before, pair->after};
    const char *paths[][2] = {{"/old/net/util.c", "/old/disk/util.c"},
                              {"/new/net/util.c", "/new/disk/util.c"}};
    for (uint32_t side = 0; side < 2; side++) {
        struct sketch *sketch = sketches[side];
        sketch_add(sketch, side ? "disk@1" : "net@1", side ? 300 : 100, ONE_MS);
        sketch_add(sketch, side ? "net@1" : "disk@1", side ? 100 : 50, ONE_MS);
        for (uint32_t file = 0; file < 2; file++) {
            assert_true(pl_vector_push(&sketch->model.files,
                                       (struct pl_report_file){paths[side][file], 0}));
            function_of(sketch, file ? "disk" : "net")->file = file + 1;
            function_of(sketch, file ? "disk" : "net")->name = "init";
        }
    }
    compare(pair, PL_VIEW_FUNCTIONS);
    assert_cells(pair->after, "function file self_before_samples self_after_samples",
                 "init /new/disk/util.c 50 300 | init /new/net/util.c 100 100");
}

static void lines_move_with_their_function_where_no_text_is_kept(void **state)
{
    struct pair *pair = *state;
    sketch_add(pair->before, "work@12", 100, ONE_MS);
    sketch_add(pair->before, "work@15", 50, ONE_MS);
    function_of(pair->before, "work")->line = 10;
    sketch_add(pair->after, "work@15", 100, ONE_MS);
    sketch_add(pair->after, "work@18", 150, ONE_MS);
    function_of(pair->after, "work")->line = 13;
    compare(pair, PL_VIEW_LINES);
    assert_cells(pair->after, "line_before line self_difference", "15 18 0.1 | 12 15 0");
    compare(pair, PL_VIEW_FILE_LINES, .file = "src/app.c");
    assert_cells(pair->after, "line total_verdict", "18 more | 15 noise");
    compare(pair, PL_VIEW_FILE_LINES, .file = "other.c");
    assert_cells(pair->after, "line", "");
}

static void assert_aligned(const char *old_text, const char *new_text, const char *expected)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
    PL_AUTO_BUFFER struct pl_buffer lines = {0};
    struct pl_alignment alignment;
    assert_ok(pl_align_lines((struct pl_bytes){(const uint8_t *)old_text, strlen(old_text)},
                             (struct pl_bytes){(const uint8_t *)new_text, strlen(new_text)}, &arena,
                             &alignment));
    for (uint32_t line = 1; line <= alignment.count; line++)
        pl_buffer_print(&lines, "%u", alignment.lines[line]);
    assert_string_equal(pl_buffer_text(&lines), expected);
}

static void lines_are_followed_through_an_edit(void **state)
{
    (void)state;
    assert_aligned("a\nb\nc\n", "x\na\ny\n  b\r\nc", "245");
    assert_aligned("a\nb\nc\n", "a\nc\n", "102");
    assert_aligned("a\nold\nc\n", "a\nnew\nmore\nc\n", "124");
    assert_aligned("a\n}\nb\n}\n", "a\nx\n}\nb\n}\n", "1345");
    assert_aligned("a\nx = f(1);\nc\n", "a\ny++;\nx = f(2);\nc\n", "134");
    assert_aligned("a\ny++;\nx = f(1);\nc\n", "a\nx = f(2);\nc\n", "1023");
    assert_aligned("a\nb\n", "", "00");
    assert_aligned("", "a\n", "");
}

static void the_flame_graph_shows_what_came_and_what_went(void **state)
{
    struct pair *pair = *state;
    sketch_add(pair->before, "main;old", 300, ONE_MS);
    sketch_add(pair->before, "main;same", 200, ONE_MS);
    sketch_add(pair->after, "main;same", 190, ONE_MS, .thread = 1);
    sketch_add(pair->after, "main;new;inner", 500, ONE_MS);
    compare(pair, PL_VIEW_FLAME_GRAPH, .depth = 2);
    assert_cells(pair->after, "depth function x width total_verdict",
                 "0 all 0 1 more | 1 main 0 1 more | 2 new 0 0.5 more | 2 old 0.5 0.3 less | 2 "
                 "same 0.8 0.2 noise");
    assert_true(cell_real(pair->after->table, 2, "heat") == 1 &&
                cell_real(pair->after->table, 3, "heat") == -1 &&
                cell_real(pair->after->table, 4, "heat") == 0);
    uint64_t node = (uint64_t)cell_integer(pair->after->table, 2, "node");
    compare(pair, PL_VIEW_FLAME_GRAPH, .node = node);
    assert_cells(pair->after, "function width", "all 1 | main 1 | new 1 | inner 1");
    compare(pair, PL_VIEW_CALL_PATHS, .flags = PL_QUERY_HOTTEST_PATH);
    assert_cells(pair->after, "function", "main | new | inner");
    assert_fails(try_query(pair, (struct pl_query){.view = PL_VIEW_CALL_PATHS, .node = 99}),
                 PL_ERROR_ARGUMENT, "node");
}

static void shares_ignore_how_long_a_run_was(void **state)
{
    struct pair *pair = *state;
    sketch_add(pair->before, "a", 600, ONE_MS);
    sketch_add(pair->before, "b", 400, ONE_MS);
    sketch_add(pair->after, "a", 1210, ONE_MS);
    sketch_add(pair->after, "b", 790, ONE_MS);
    compare(pair, PL_VIEW_FUNCTIONS);
    assert_cells(pair->after, "function self_verdict self_difference_percent",
                 "a more 0.5 | b more -0.5");
    pair->options.flags = PL_COMPARE_BY_SHARE;
    compare(pair, PL_VIEW_FUNCTIONS);
    assert_cells(pair->after, "self_verdict", "noise | noise");
}

static void the_gate_counts_busy_time_only(void **state)
{
    struct pair *pair = *state;
    pair->before->model.threads.items[2].tid = pair->after->model.threads.items[2].tid = 0;
    sketch_add(pair->before, "work", 10000, ONE_MS);
    sketch_add(pair->before, "kernel_idle", 10000, ONE_MS, .thread = 2);
    sketch_add(pair->after, "work", 10500, ONE_MS);
    sketch_add(pair->after, "kernel_idle", 9500, ONE_MS, .thread = 2);
    pair->options.limit_percent = 5;
    compare(pair, PL_VIEW_SUMMARY);
    assert_cells(pair->after, "before after change_percent verdict is_regression",
                 "10 10.5 5 more 0");
    pair->options.limit_percent = 4.9;
    compare(pair, PL_VIEW_SUMMARY);
    assert_cells(pair->after, "is_regression", "1");
}

static void lost_samples_make_no_regression(void **state)
{
    struct pair *pair = *state;
    sketch_add(pair->before, "work", 1000, ONE_MS);
    for (unsigned lost = 0; lost < 200; lost++)
        sketch_loss(pair->before, 500, 0);
    pair->before->model.sources.items[0].lost = 200;
    sketch_add(pair->after, "work", 1200, ONE_MS);
    compare(pair, PL_VIEW_SUMMARY);
    assert_cells(pair->after, "verdict is_regression", "more 0");
    compare(pair, PL_VIEW_WARNINGS);
    assert_non_null(strstr(sketch_cells(pair->after, "text"), "in the base run, 200 records"));
}

static void sources_must_measure_the_same(void **state)
{
    struct pair *pair = *state;
    sketch_add(pair->before, "work", 100, ONE_MS);
    sketch_add(pair->before, "work", 100, .source = 1, .weight = 10);
    sketch_add(pair->after, "work", 100, ONE_MS);
    pair->after->model.sources.items[0].name = "cpu-clock";
    pair->after->model.sources.items[1].name = "misses";
    compare(pair, PL_VIEW_SUMMARY);
    assert_cells(pair->after, "source unit verdict", "timer s noise");
    pair->selections[0] = SELECT(.source = "misses");
    compare(pair, PL_VIEW_SUMMARY);
    assert_cells(pair->after, "unit before after verdict", "events 1000 0 less");
    pair->selections[1] = SELECT(.source = "cpu-clock");
    assert_fails(try_query(pair, (struct pl_query){0}), PL_ERROR_UNSUPPORTED, "cannot be compared");
    pair->selections[0] = SELECT(.tids = IDS(11), .tid_count = 1);
    assert_fails(try_query(pair, (struct pl_query){0}), PL_ERROR_NOT_FOUND,
                 "the base run has no samples");
    struct pl_table *none = NULL;
    assert_fails(pl_compare(NULL, NULL, NULL, &none), PL_ERROR_ARGUMENT, "each side");
}

static void counters_match_by_name(void **state)
{
    struct pair *pair = *state;
    sketch_add(pair->before, "work", 100, ONE_MS);
    sketch_add(pair->after, "work", 100, ONE_MS);
    sketch_reading(pair->before,
                   sketch_counter(pair->before, "faults", "events", PL_COUNTER_INCIDENT), 50, 0, 0,
                   40);
    sketch_reading(pair->after, sketch_counter(pair->after, "heat", "°C", PL_COUNTER_ABSOLUTE), 0,
                   PL_NONE, PL_NONE, 60);
    uint32_t faults = sketch_counter(pair->after, "faults", "events", PL_COUNTER_INCIDENT);
    sketch_reading(pair->after, faults, 10, 0, 0, 20);
    sketch_reading(pair->after, faults, 80, 0, 0, 30);
    compare(pair, PL_VIEW_COUNTERS);
    assert_cells(pair->after, "counter before after change_percent verdict",
                 "faults 40 50 25 unknown | heat - 60 - unknown");
    pair->selections[1] = SELECT(.to_ns = MS(50));
    compare(pair, PL_VIEW_COUNTERS, .filter = "faults");
    assert_cells(pair->after, "before after", "40 20");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pair_test(functions_match_across_inlining_clones_and_rates),
        pair_test(namesakes_are_told_apart_by_their_files),
        pair_test(lines_move_with_their_function_where_no_text_is_kept),
        cmocka_unit_test(lines_are_followed_through_an_edit),
        pair_test(the_flame_graph_shows_what_came_and_what_went),
        pair_test(shares_ignore_how_long_a_run_was),
        pair_test(the_gate_counts_busy_time_only),
        pair_test(lost_samples_make_no_regression),
        pair_test(sources_must_measure_the_same),
        pair_test(counters_match_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
