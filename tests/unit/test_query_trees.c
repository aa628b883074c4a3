/* Call paths, the flame graph and the call graph; and queries that are large, cancelled or
 * concurrent. */

#include "base/text.h"
#include "base/thread.h"
#include "support/check.h"
#include "support/sketch.h"

static void add_program(struct sketch *sketch)
{
    sketch_add(sketch, "main@1;parse@2>next@3", 6);
    sketch_add(sketch, "main@1;parse@4", 2);
    sketch_add(sketch, "main@5;walk@6;next@3", 3);
    sketch_add(sketch, "start;walk@7", 4, .thread = 1);
    sketch_add(sketch, "start;next@3", 5, .thread = 2);
}

static uint64_t node_of(const struct pl_table *table, const char *function, int64_t depth)
{
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        if (pl_equals(cell_text(table, row, "function"), function) &&
            cell_integer(table, row, "depth") == depth)
            return (uint64_t)cell_integer(table, row, "node");
    }
    fail_msg("no node %s", function);
    return 0;
}

static void the_tree_starts_with_processes_and_threads(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    sketch_query(sketch, PL_VIEW_CALL_PATHS, .min_percent = 16);
    assert_cells(
        sketch, "depth kind function self total children tid",
        "0 process app 0 15 2 - | 1 thread main 0 11 1 10 | 2 function main 0 11 1 10 | "
        "3 function parse 2 8 1 10 | 4 function next 6 6 0 10 | 1 thread worker 0 4 1 11 | "
        "2 function start 0 4 1 11 | 3 function walk 4 4 0 11 | 0 process other 0 5 1 - | "
        "1 thread worker 0 5 1 20 | 2 function start 0 5 1 20 | 3 function next 5 5 0 20");
    assert_float_equal(cell_real(sketch->table, 4, "process_percent"), 40, 1e-6);
}

static void only_what_is_open_is_listed(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    const uint32_t merged = PL_QUERY_MERGE_THREADS;
    uint64_t node =
        node_of(sketch_query(sketch, PL_VIEW_CALL_PATHS, merged, .depth = 1), "main", 0);
    assert_cells(sketch, "function children is_expanded", "main 2 0 | start 2 0");
    sketch_query(sketch, PL_VIEW_CALL_PATHS, merged, .node = node, .depth = 1);
    assert_cells(sketch, "depth function", "1 parse | 1 walk");
    sketch_query(sketch, PL_VIEW_CALL_PATHS, merged, .depth = 1, .expanded = &node,
                 .expanded_count = 1);
    assert_cells(sketch, "function is_expanded", "main 1 | parse 0 | walk 0 | start 0");
    sketch_query(sketch, PL_VIEW_FUNCTIONS, merged, .node = node);
    assert_cells(sketch, "function self total", "next 9 9 | parse 2 8 | main 0 11 | walk 0 3");
    assert_fails(sketch_try(sketch, (struct pl_query){.view = PL_VIEW_CALL_PATHS, .node = 999}),
                 PL_ERROR_NOT_FOUND, "no node 999");
}

static void sorting_keeps_children_below_their_parents(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    struct pl_table *table = sketch_query(sketch, PL_VIEW_CALL_PATHS, PL_QUERY_MERGE_THREADS);
    assert_ok(pl_table_sort(table, pl_table_find_column(table, "function"), true));
    assert_cells(sketch, "depth function",
                 "0 start | 1 walk | 1 next | 0 main | 1 walk | 2 next | 1 parse | 2 next");
    assert_ok(pl_table_sort(table, pl_table_find_column(table, "total"), true));
    assert_cells(sketch, "total", "11 | 8 | 6 | 3 | 3 | 9 | 5 | 4");
}

static void paths_can_be_filtered_and_followed(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    const uint32_t hottest = PL_QUERY_HOTTEST_PATH;
    sketch_query(sketch, PL_VIEW_CALL_PATHS, PL_QUERY_MERGE_THREADS, .filter = "WAL");
    assert_cells(sketch, "function is_match", "main 0 | walk 1 | next 0 | start 0 | walk 1");
    sketch_query(sketch, PL_VIEW_CALL_PATHS, hottest);
    assert_cells(sketch, "function", "app | main | main | parse | next");
    sketch_query(sketch, PL_VIEW_CALL_PATHS, hottest, sketch_function(sketch, "walk"));
    assert_cells(sketch, "function children", "app 2 | worker 1 | start 1 | walk 0");
    sketch_query(sketch, PL_VIEW_CALL_PATHS, hottest | PL_QUERY_BOTTOM_UP,
                 sketch_function(sketch, "walk"));
    assert_cells(sketch, "function total", "walk 4");
}

static void a_run_of_nameless_frames_is_one_node(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main;?;?;?;callback;callback;?", 1);
    sketch_add(sketch, "main;?;?", 2);
    sketch_query(sketch, PL_VIEW_CALL_PATHS, PL_QUERY_MERGE_THREADS);
    assert_cells(sketch, "function self total",
                 "main 0 3 | [libbare.so] 2 3 | callback 0 1 | callback 0 1 | [libbare.so] 1 1");
}

static void bottom_up_leads_to_the_callers(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    sketch_query(sketch, PL_VIEW_CALL_PATHS, PL_QUERY_BOTTOM_UP);
    assert_cells(
        sketch, "depth function self total",
        "0 next 14 14 | 1 parse 0 6 | 2 main 0 6 | 1 start 0 5 | 1 walk 0 3 | 2 main 0 3 | "
        "0 walk 4 4 | 1 start 0 4 | 0 parse 2 2 | 1 main 0 2");
    uint64_t node = node_of(sketch->table, "walk", 1);
    sketch_query(sketch, PL_VIEW_CALL_PATHS, PL_QUERY_BOTTOM_UP, .node = node);
    assert_cells(sketch, "depth function total", "2 main 3");
    sketch_query(sketch, PL_VIEW_FUNCTIONS, PL_QUERY_BOTTOM_UP, .node = node);
    assert_cells(sketch, "function self total_percent", "next 3 100 | main 0 100 | walk 0 100");
}

static void the_flame_graph_zooms_and_searches(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    sketch_query(sketch, PL_VIEW_FLAME_GRAPH, PL_QUERY_MERGE_THREADS, .filter = "walk",
                 .min_percent = 16);
    assert_cells(
        sketch, "function x width matched_percent",
        "all 0 1 35 | main 0 0.55 15 | parse 0 0.4 0 | next 0 0.3 0 | start 0.55 0.45 20 | "
        "next 0.55 0.25 0 | walk 0.8 0.2 20");
    sketch_query(sketch, PL_VIEW_FLAME_GRAPH, PL_QUERY_MERGE_THREADS,
                 .node = node_of(sketch->table, "parse", 2));
    assert_cells(sketch, "depth function width", "0 all 1 | 1 main 1 | 2 parse 1 | 3 next 0.75");
    sketch_query(sketch, PL_VIEW_FLAME_GRAPH, PL_QUERY_BOTTOM_UP, .filter = "walk", .depth = 1);
    assert_cells(sketch, "function x matched_percent",
                 "all 0 35 | next 0 15 | walk 0.7 20 | parse 0.9 0");
}

static void the_call_graph_bridges_what_it_prunes(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main;glue;eval;apply;eval;apply;add", 10);
    sketch_add(sketch, "main;print;print", 5);
    sketch_query(sketch, PL_VIEW_CALL_GRAPH);
    assert_cells(sketch, "caller callee samples is_back",
                 "main glue 10 0 | glue eval 10 0 | eval apply 10 0 | apply eval 10 1 | "
                 "apply add 10 0 | main print 5 0");
    sketch_query(sketch, PL_VIEW_CALL_GRAPH, .limit = 3);
    assert_cells(sketch, "caller callee samples is_indirect", "main add 10 1 | main print 5 0");
    sketch_query(sketch, PL_VIEW_CALL_GRAPH_BOXES, .limit = 3);
    assert_cells(sketch, "function layer heat hidden_callers hidden_callees is_recursive",
                 "main 0 0 0 1 0 | add 1 1 1 0 0 | print 1 0.5 0 0 1");
    sketch_query(sketch, PL_VIEW_CALL_GRAPH_BOXES, .function = sketch_function(sketch, "glue"),
                 .depth = 1);
    assert_cells(sketch, "function total", "main 10 | glue 10 | eval 10");
}

static void the_faint_edge_of_a_cycle_points_back(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main;first", 50);
    sketch_add(sketch, "main;first;inner;outer", 1);
    sketch_add(sketch, "main;outer;inner", 40);
    sketch_query(sketch, PL_VIEW_CALL_GRAPH, .function = sketch_function(sketch, "main"));
    assert_cells(sketch, "caller callee is_back",
                 "main first 0 | main outer 0 | outer inner 0 | first inner 0 | inner outer 1");
}

enum {
    RANDOM_STACKS = 400,
    LONGEST_STACK = 12,
};

/* Stacks of one-letter functions, from the outermost in. */
struct random_stacks {
    char letters[RANDOM_STACKS][LONGEST_STACK + 1];
};

static uint32_t next_random(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*seed >> 33) % bound;
}

static void add_random_stacks(struct sketch *sketch, uint32_t alphabet,
                              struct random_stacks *stacks)
{
    uint64_t seed = alphabet;
    *stacks = (struct random_stacks){0};
    for (size_t index = 0; index < RANDOM_STACKS; index++) {
        PL_AUTO_BUFFER struct pl_buffer spelt = {0};
        uint32_t length = 1 + next_random(&seed, LONGEST_STACK);
        for (uint32_t depth = 0; depth < length; depth++) {
            char letter = stacks->letters[index][depth] =
                (char)('a' + next_random(&seed, alphabet));
            const char *joint = !depth ? "" : next_random(&seed, 3) ? ";" : ">";
            pl_buffer_print(&spelt, "%s%c@%u", joint, letter, 1 + next_random(&seed, 2));
        }
        sketch_add(sketch, pl_buffer_text(&spelt), 1, .thread = next_random(&seed, 3));
    }
}

static int count_stacks(const struct random_stacks *stacks, const char *letters,
                        bool (*test)(const char *stack, const char *letters))
{
    int count = 0;
    for (size_t index = 0; index < RANDOM_STACKS; index++)
        count += test(stacks->letters[index], letters);
    return count;
}

static bool contains(const char *stack, const char *letters)
{
    return strstr(stack, letters) != NULL;
}

static void check_tree(struct sketch *sketch, const struct random_stacks *stacks, uint32_t flags)
{
    char down[LONGEST_STACK + 1];
    char up[LONGEST_STACK + 1] = "";
    struct pl_table *table = sketch_query(sketch, PL_VIEW_CALL_PATHS, flags);
    int64_t selves = 0;
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        int64_t depth = cell_integer(table, row, "depth");
        down[depth] = up[LONGEST_STACK - 1 - depth] = *cell_text(table, row, "function");
        down[depth + 1] = '\0';
        selves += cell_integer(table, row, "self");
        assert_int_equal(cell_integer(table, row, "total"),
                         flags == PL_QUERY_BOTTOM_UP
                             ? count_stacks(stacks, &up[LONGEST_STACK - 1 - depth], pl_ends_with)
                             : count_stacks(stacks, down, pl_starts_with));
    }
    assert_int_equal(selves, RANDOM_STACKS);
}

static void figures_equal_those_counted_from_the_stacks(void **state)
{
    struct sketch *sketch = *state;
    struct random_stacks stacks;
    add_random_stacks(sketch, 4, &stacks);
    check_tree(sketch, &stacks, PL_QUERY_MERGE_THREADS);
    check_tree(sketch, &stacks, PL_QUERY_BOTTOM_UP);
    struct pl_table *table = sketch_query(sketch, PL_VIEW_FUNCTIONS);
    assert_int_equal(pl_table_row_count(table), 4);
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        const char *name = cell_text(table, row, "function");
        assert_int_equal(cell_integer(table, row, "self"),
                         count_stacks(&stacks, name, pl_ends_with));
        assert_int_equal(cell_integer(table, row, "total"), count_stacks(&stacks, name, contains));
    }
    table = sketch_query(sketch, PL_VIEW_CALL_GRAPH);
    assert_int_equal(pl_table_row_count(table), 4 * 3);
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        char pair[] = {*cell_text(table, row, "caller"), *cell_text(table, row, "callee"), '\0'};
        assert_int_equal(cell_integer(table, row, "samples"),
                         count_stacks(&stacks, pair, contains));
    }
    table = sketch_query(sketch, PL_VIEW_CALLERS, .function = sketch_function(sketch, "a"));
    assert_int_equal(pl_table_row_count(table), 4);
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        char pair[] = {*cell_text(table, row, "function"), 'a', '\0'};
        assert_int_equal(cell_integer(table, row, "samples"),
                         count_stacks(&stacks, pair, contains));
    }
}

struct rectangle {
    int64_t left, top, right, bottom;
};

static struct rectangle box_at(const struct pl_table *boxes, uint32_t row)
{
    int64_t x = cell_integer(boxes, row, "x");
    int64_t y = cell_integer(boxes, row, "y");
    return (struct rectangle){x, y, x + cell_integer(boxes, row, "width"),
                              y + cell_integer(boxes, row, "height")};
}

static int count_overlaps(const struct pl_table *boxes, struct rectangle area)
{
    int count = 0;
    for (uint32_t row = 0; row < pl_table_row_count(boxes); row++) {
        struct rectangle box = box_at(boxes, row);
        count += area.left < box.right && box.left < area.right && area.top < box.bottom &&
                 box.top < area.bottom;
    }
    return count;
}

static void assert_on_box(const struct pl_table *boxes, int64_t id, int64_t x, int64_t y,
                          bool on_top)
{
    struct rectangle box =
        box_at(boxes, pl_table_find_row(boxes, pl_table_find_column(boxes, "function_id"), id));
    assert_in_range(x, box.left, box.right);
    assert_int_equal(y, on_top ? box.top : box.bottom);
}

static void check_route(const struct pl_table *boxes, const struct pl_table *edges, uint32_t row)
{
    bool is_back = cell_integer(edges, row, "is_back");
    char *next;
    int64_t x = strtoll(cell_text(edges, row, "points"), &next, 10);
    int64_t y = strtoll(next + 1, &next, 10);
    assert_on_box(boxes, cell_integer(edges, row, "caller_id"), x, y, is_back);
    while (*next) {
        int64_t to_x = strtoll(next, &next, 10);
        int64_t to_y = strtoll(next + 1, &next, 10);
        assert_true(is_back ? to_y < y : to_y > y);
        struct rectangle swept = {PL_MIN(x, to_x), PL_MIN(y, to_y), PL_MAX(x, to_x),
                                  PL_MAX(y, to_y)};
        assert_int_equal(count_overlaps(boxes, swept), 0);
        x = to_x;
        y = to_y;
    }
    assert_on_box(boxes, cell_integer(edges, row, "callee_id"), x, y, !is_back);
}

static void nothing_overlaps_in_a_graph_full_of_cycles(void **state)
{
    struct sketch *sketch = *state;
    struct random_stacks stacks;
    add_random_stacks(sketch, 26, &stacks);
    sketch_query(sketch, PL_VIEW_CALL_GRAPH_BOXES);
    struct pl_table *boxes = PL_TAKE(sketch->table);
    struct pl_table *edges = sketch_query(sketch, PL_VIEW_CALL_GRAPH);
    assert_int_equal(pl_table_row_count(boxes), 26);
    for (uint32_t row = 0; row < pl_table_row_count(boxes); row++)
        assert_int_equal(count_overlaps(boxes, box_at(boxes, row)), 1);
    int drawn = 0;
    for (uint32_t row = 0; row < pl_table_row_count(edges); row++) {
        if (*cell_text(edges, row, "points")) {
            check_route(boxes, edges, row);
            drawn++;
        }
    }
    assert_in_range(drawn, 26, 4 * 26);
    pl_table_destroy(boxes);
}

static void *query_deep_stack(void *state)
{
    const uint32_t queries[][2] = {
        {PL_VIEW_FUNCTIONS, 0},   {PL_VIEW_CALL_PATHS, 0}, {PL_VIEW_CALL_PATHS, PL_QUERY_BOTTOM_UP},
        {PL_VIEW_FLAME_GRAPH, 0}, {PL_VIEW_CALL_GRAPH, 0}, {PL_VIEW_DEEPEST_PATHS, 0},
    };
    struct sketch *sketch = state;
    for (size_t index = 0; index < PL_COUNT_OF(queries); index++) {
        struct pl_table *table = sketch_query(sketch, queries[index][0], queries[index][1]);
        assert_ok(pl_table_sort(table, 0, true));
        pl_buffer_print(&sketch->text, "%u ", pl_table_row_count(table));
    }
    return NULL;
}

static void a_very_deep_stack_fits_a_small_thread(void **state)
{
    struct sketch *sketch = *state;
    PL_AUTO_BUFFER struct pl_buffer spelt = {0};
    for (int depth = 0; depth < 50000; depth++)
        pl_buffer_print(&spelt, "%s%s", depth ? ";" : "", depth % 2 ? "odd" : "even");
    sketch_add(sketch, pl_buffer_text(&spelt), 1);
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, 256 << 10), 0);
    assert_int_equal(pthread_create(&thread, &small, query_deep_stack, sketch), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    assert_string_equal(pl_buffer_text(&sketch->text), "2 50002 50000 50003 2 50000 ");
}

/* Far more selections than the cache holds, so that entries are dropped while others are used. */
static struct pl_error *query_a_range(void *report, size_t index)
{
    uint64_t samples = 1 + index / 4 % 200;
    struct pl_query query = {.size = sizeof query,
                             .view = PL_VIEW_FLAME_GRAPH,
                             .flags = index % 2 ? PL_QUERY_BOTTOM_UP : PL_QUERY_MERGE_THREADS,
                             .selection = SELECT(.to_ns = samples * PL_NS_PER_MS)};
    struct pl_table *table;
    PL_TRY(pl_query_run(report, &query, NULL, &table));
    int64_t total = pl_table_integer(table, 0, pl_table_find_column(table, "total"));
    pl_table_destroy(table);
    return (uint64_t)total == samples ? NULL : pl_error_create(PL_ERROR_FORMAT, "a wrong total");
}

static void threads_share_a_report(void **state)
{
    struct random_stacks stacks;
    add_random_stacks(*state, 8, &stacks);
    struct pl_pool *pool;
    assert_ok(pl_pool_create(6, &pool));
    assert_ok(pl_pool_run(pool, query_a_range, sketch_report(*state), 1600));
    pl_pool_destroy(pool);
}

static void a_cancelled_query_leaves_the_report_usable(void **state)
{
    struct sketch *sketch = *state;
    add_program(sketch);
    struct pl_cancel *cancel;
    struct pl_table *table = NULL;
    struct pl_query query = {.size = sizeof query, .view = PL_VIEW_CALL_PATHS};
    assert_ok(pl_cancel_create(&cancel));
    pl_cancel_request(cancel);
    assert_fails(pl_query_run(sketch_report(sketch), &query, cancel, &table), PL_ERROR_CANCELLED,
                 "");
    assert_null(table);
    pl_cancel_destroy(cancel);
    assert_int_equal(pl_table_row_count(sketch_run(sketch, query)), 14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(the_tree_starts_with_processes_and_threads),
        sketch_test(only_what_is_open_is_listed),
        sketch_test(sorting_keeps_children_below_their_parents),
        sketch_test(paths_can_be_filtered_and_followed),
        sketch_test(a_run_of_nameless_frames_is_one_node),
        sketch_test(bottom_up_leads_to_the_callers),
        sketch_test(the_flame_graph_zooms_and_searches),
        sketch_test(the_call_graph_bridges_what_it_prunes),
        sketch_test(the_faint_edge_of_a_cycle_points_back),
        sketch_test(figures_equal_those_counted_from_the_stacks),
        sketch_test(nothing_overlaps_in_a_graph_full_of_cycles),
        sketch_test(a_very_deep_stack_fits_a_small_thread),
        sketch_test(threads_share_a_report),
        sketch_test(a_cancelled_query_leaves_the_report_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
