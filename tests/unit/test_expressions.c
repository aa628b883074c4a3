/* Expressions, snippets and correlation. */
#include <math.h>

#include "base/text.h"
#include "support/check.h"
#include "support/events.h"

/* A delta counter on core 0 with a reading each 10 ms. */
static void add_counts(struct sketch *sketch, const char *name, const int64_t values[4])
{
    uint32_t counter = sketch_counter(sketch, name, "", PL_COUNTER_DELTA);
    for (int index = 0; index <= 4; index++)
        sketch_reading(sketch, counter, 10 * index, PL_NONE, 0, index ? values[index - 1] : 0);
    sketch->time_ns = MS(40) + 1;
}

static void add_counters(struct sketch *sketch)
{
    add_counts(sketch, "cycles", (int64_t[]){100, 900, 50, 400});
    add_counts(sketch, "instructions", (int64_t[]){100, 300, 0, 100});
    add_counts(sketch, "page-faults", (int64_t[]){1, 2, 3, 4});
    add_counts(sketch, "pmu/a=1}µ", (int64_t[]){7, 7, 7, 7});
    add_counts(sketch, "os.x", (int64_t[]){0, 0, 0, 0});
    add_counts(sketch, "os-x", (int64_t[]){0, 0, 0, 0});
    sketch->model.counters.items[0].title = "Clock cycles";
}

static const char *values_of(struct sketch *sketch, const char *text, uint32_t bins)
{
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES(text), .bins = bins,
                 .selection = SELECT(.to_ns = MS(40)));
    return sketch_cells(sketch, "value");
}

static void a_ratio_is_of_each_bins_sums(void **state)
{
    struct sketch *sketch = *state;
    add_counters(sketch);
    assert_string_equal(values_of(sketch, "$Cycles / $Instructions", 4), "1 | 3 | - | 4");
    assert_string_equal(values_of(sketch, "$Cycles / $Instructions", 2), "2.5 | 4.5");
    assert_string_equal(values_of(sketch, "$Cycles / $Instructions", 1), "2.9");
    assert_string_equal(values_of(sketch, "if($instructions, $cycles / $instructions, -1)", 4),
                        "1 | 3 | -1 | 4");
    sketch_query(sketch, PL_VIEW_TIMELINE, SERIES("$cycles / $instructions"), .bins = 1,
                 .flags = PL_QUERY_BY_CORE);
    assert_cells(sketch, "cpu value known_percent", "0 2.9 100 | 1 - 0");
}

static void operators_functions_and_names(void **state)
{
    struct sketch *sketch = *state;
    add_counters(sketch);
    const char *const cases[][2] = {
        {"1 + 2 * 3 - 8 / 4 / 2", "6"},
        {"10 - 3 - 2", "5"},
        {"(1 + 2) * -3", "-9"},
        {"7 % 4 + .5e1 + 25E-2", "8.25"},
        {"1 < 2 == 2 >= 2", "1"},
        {"(2 <= 1) + (2 > 1) * 2 + (1 != 1) * 4", "2"},
        {"1 || 0 && 0", "1"},
        {"3 && 2", "1"},
        {"!5 + !0 * 2", "2"},
        {"0 && 1 / 0", "0"},
        {"1 && 1 / 0", "-"},
        {"1 / (1 / 0)", "-"},
        {"1 % 0", "-"},
        {"1 / 0 < 1", "-"},
        {"max(1 / 0, 1)", "-"},
        {"if(1 / 0, 1, 2)", "-"},
        {"min(4, 2, 9, 3) + max(1, 50, 7)", "52"},
        {"abs(-2) + floor(1.7) + ceil(1.2) + round(2.5)", "8"},
        {"-0", "0"},
        {"rate($cycles)", "36250"},
        {"$page-faults-1", "9"},
        {"$page-faults-$page-faults", "0"},
        {"$PageFaults + $ClockCycles", "1460"},
        {"Cycles", "1450"},
        {"pmu/a=1}µ", "28"},
        {"${pmu/a=1\\}µ} * 2", "56"},
        {"${page*}", "10"},
        {"$os.x\n+ 1", "1"},
    };
    for (size_t index = 0; index < PL_COUNT_OF(cases); index++) {
        if (!pl_equals(values_of(sketch, cases[index][0], 1), cases[index][1]))
            fail_msg("%s is %s", cases[index][0], sketch_cells(sketch, "value"));
    }
    sketch_query(sketch, PL_VIEW_SERIES, .filter = "p");
    assert_cells(sketch, "reference",
                 "$samples:timer | $samples:misses:p | $page-faults | ${pmu/a=1\\}µ}");
}

static void mistakes_have_their_place(void **state)
{
    struct sketch *sketch = *state;
    add_counters(sketch);
    const char *const cases[][3] = {
        {"", "0 0", "must come"},
        {"$cycles / $nope", "10 5", "no series"},
        {"${pmu/a=1\\}µ} + $nope", "16 5", "no series"},
        {"nope", "0 4", "no series"},
        {"timer", "0 5", "put samples: before"},
        {"2 * $timer", "4 6", "put samples: before"},
        {"cycles / 2", "0 6", "starts with $"},
        {"1 +", "3 0", "must come"},
        {"(1", "2 0", ")"},
        {"1)", "1 1", "closes nothing"},
        {"1 2", "2 1", "operator"},
        {"1 = 2", "2 1", "operator"},
        {"2 * sin(1)", "4 3", "functions are"},
        {"if(1, 2)", "0 8", "condition"},
        {"min(1)", "0 6", "two or more"},
        {"abs()", "0 5", "one value"},
        {"abs 1", "4 1", "("},
        {"rate(1)", "0 7", "one series"},
        {"1.2.3", "0 5", "number"},
        {"1e999", "0 5", "number"},
        {"$", "0 1", "name"},
        {"${x", "0 2", "closing"},
        {"$OsX", "0 4", "several"},
    };
    for (size_t index = 0; index < PL_COUNT_OF(cases); index++) {
        const struct pl_table *table =
            sketch_query(sketch, PL_VIEW_EXPRESSION, SERIES(cases[index][0]));
        assert_cells(sketch, "start length", cases[index][1]);
        assert_non_null(strstr(cell_text(table, 0, "mistake"), cases[index][2]));
    }
    struct pl_query query = {.view = PL_VIEW_TIMELINE, SERIES("$cycles / $nope + 1")};
    assert_fails(sketch_try(sketch, query), PL_ERROR_ARGUMENT,
                 "column 11 of the expression, at \"$nope\" after \"$cycles / \"");
}

static void nesting_and_length_are_bounded(void **state)
{
    struct sketch *sketch = *state;
    add_counters(sketch);
    const char *const units[] = {"(", "-", "!", "abs(", "1+("};
    for (size_t unit = 0; unit < PL_COUNT_OF(units); unit++) {
        PL_AUTO_BUFFER struct pl_buffer text = {0};
        for (int count = 1; count <= 3000; count++) {
            pl_buffer_print(&text, "%s", units[unit]);
            if (count != 400 && count != 3000)
                continue;
            struct pl_query query = {.view = PL_VIEW_TIMELINE, SERIES(pl_buffer_text(&text))};
            assert_fails(sketch_try(sketch, query), PL_ERROR_ARGUMENT,
                         count == 400 ? "too deeply" : "too long");
        }
    }
    PL_AUTO_BUFFER struct pl_buffer sum = {0};
    for (int count = 0; count < 1000; count++)
        pl_buffer_print(&sum, "%s", count ? "+1" : "1");
    assert_string_equal(values_of(sketch, pl_buffer_text(&sum), 1), "1000");
}

static void snippets_say_what_they_lack(void **state)
{
    struct sketch *sketch = *state;
    add_counters(sketch);
    add_counts(sketch, "energy.soc", (int64_t[]){1, 1, 1, 1});
    sketch_query(sketch, PL_VIEW_SNIPPETS, .filter = "per instruction");
    assert_cells(sketch, "is_available missing", "1 - | 1 - | 0 power.*");
}

static void each_snippet_works_with_just_what_it_needs(void **state)
{
    const struct pl_table *snippets = sketch_query(*state, PL_VIEW_SNIPPETS);
    assert_true(pl_table_row_count(snippets) > 10);
    for (uint32_t row = 0; row < pl_table_row_count(snippets); row++) {
        void *other;
        sketch_create(&other);
        assert_string_equal(cell_text(snippets, row, "missing"), cell_text(snippets, row, "needs"));
        PL_AUTO_FREE char *needs = strdup(cell_text(snippets, row, "needs"));
        for (char *rest = needs, *name; (name = strsep(&rest, " "));)
            add_counts(other, name, (int64_t[]){1, 2, 3, 4});
        assert_string_not_equal(values_of(other, cell_text(snippets, row, "expression"), 1), "-");
        sketch_destroy(&other);
    }
}

static void correlation_fits_a_line_to_the_known_bins(void **state)
{
    struct sketch *sketch = *state;
    add_counters(sketch);
    struct pl_selection *all = SELECT(.to_ns = MS(40));
    /* x = 1 2 3 4 and y = 1 3 0 1, so Sxx = 5, Sxy = -1.5 and Syy = 4.75. */
    const struct pl_table *table =
        sketch_query(sketch, PL_VIEW_CORRELATION, SERIES("$page-faults + 0", "$instructions / 100"),
                     .bins = 4, .selection = all);
    assert_true(fabs(cell_real(table, 0, "r") + 1.5 / sqrt(5 * 4.75)) < 1e-12);
    assert_cells(sketch, "bins slope intercept", "4 -0.3 2");
    sketch_query(sketch, PL_VIEW_CORRELATION, .bins = 4, .selection = all,
                 SERIES("cycles", "rate($cycles) * 2 + $instructions / $instructions"));
    assert_cells(sketch, "bins r slope", "3 1 2");
    sketch_query(sketch, PL_VIEW_CORRELATION, SERIES("${pmu*}", "cycles"), .bins = 37,
                 .selection = all);
    assert_cells(sketch, "r slope intercept", "- - -");
    struct pl_query query = {.view = PL_VIEW_CORRELATION, SERIES("cycles")};
    assert_fails(sketch_try(sketch, query), PL_ERROR_ARGUMENT, "two series");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(a_ratio_is_of_each_bins_sums),
        sketch_test(operators_functions_and_names),
        sketch_test(mistakes_have_their_place),
        sketch_test(nesting_and_length_are_bounded),
        sketch_test(snippets_say_what_they_lack),
        sketch_test(each_snippet_works_with_just_what_it_needs),
        sketch_test(correlation_fits_a_line_to_the_known_bins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
