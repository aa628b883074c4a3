/* Names from a profiled program stay text in CSV, JSON and folded stacks. */
#include <math.h>

#include "base/file.h"
#include "query/formats/formats.h"
#include "query/table.h"
#include "support/check.h"
#include "support/sketch.h"

static const char *write_text(struct pl_sink *sink, const char *text, bool as_json)
{
    PL_AUTO_TABLE struct pl_table *built = NULL;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    assert_ok(pl_table_create(&(struct pl_column){"n", PL_FORMAT_TEXT}, 1, &built));
    pl_table_put_text(built, text);
    assert_ok(pl_table_finish(&built, &table));
    sink->waiting.size = 0;
    assert_ok(as_json ? pl_write_json(table, 1, "v", sink) : pl_write_csv(table, 1, sink));
    return pl_buffer_text(&sink->waiting);
}

static void csv_has_no_formulas(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"plain é", "n\nplain é\n"},
        {"=cmd()", "n\n'=cmd()\n"},
        {"  @SUM(A1)", "n\n'  @SUM(A1)\n"},
        {"+1,\"2\"", "n\n\"'+1,\"\"2\"\"\"\n"},
        {"-x", "n\n'-x\n"},
        {"a;=1", "n\n\"a;=1\"\n"},
        {"a\n=1", "n\n\"a\n=1\"\n"},
        {"\r=1\033[2J\xff", "n\n\\x0d=1\\x1b[2J\\xff\n"},
    };
    PL_AUTO_SINK struct pl_sink sink = {0};
    for (size_t index = 0; index < PL_COUNT_OF(cases); index++)
        assert_string_equal(write_text(&sink, cases[index][0], false), cases[index][1]);
}

static void json_is_valid_whatever_the_bytes(void **state)
{
    (void)state;
    PL_AUTO_SINK struct pl_sink sink = {0};
    assert_string_equal(write_text(&sink, "\"\\\n\033é\xc3(\xc2\x9b\xed\xa0\x80", true),
                        "{\"view\": \"v\", \"rows\": [\n{\"n\": \"\\\"\\\\\\n\\u001bé\\\\xc3("
                        "\\\\xc2\\\\x9b\\\\xed\\\\xa0\\\\x80\"}\n]}\n");
}

static void cells_without_a_value(void **state)
{
    struct sketch *sketch = *state;
    const struct pl_column columns[] = {
        {"a", PL_FORMAT_ADDRESS}, {"r", PL_FORMAT_REAL}, {"f", PL_FORMAT_FLAG}};
    PL_AUTO_TABLE struct pl_table *built = NULL;
    assert_ok(pl_table_create(columns, PL_COUNT_OF(columns), &built));
    const uint64_t addresses[] = {UINT64_C(0xffffffff81000000), (uint64_t)PL_NO_VALUE, 0x10};
    const double reals[] = {-1.5e-7, NAN, INFINITY};
    for (size_t row = 0; row < PL_COUNT_OF(addresses); row++) {
        pl_table_put_unsigned(built, addresses[row]);
        pl_table_put_real(built, reals[row]);
        pl_table_put_integer(built, row == 0);
    }
    assert_ok(pl_table_finish(&built, &sketch->table));
    assert_ok(pl_table_sort(sketch->table, 0, false));
    PL_AUTO_SINK struct pl_sink sink = {0};
    assert_ok(pl_write_json(sketch->table, 2, "v", &sink));
    assert_string_equal(pl_buffer_text(&sink.waiting),
                        "{\"view\": \"v\", \"rows\": [\n{\"a\": null, \"r\": null, \"f\": false},\n"
                        "{\"a\": \"0x10\", \"r\": null, \"f\": false}\n]}\n");
    assert_ok(pl_table_save_csv(sketch->table, sketch_path(sketch, "table.csv")));
    assert_ok(pl_file_load(sketch_path(sketch, "table.csv"), 1000, &sketch->text));
    assert_string_equal(pl_buffer_text(&sketch->text),
                        "a,r,f\n,,0\n0x10,,0\n0xffffffff81000000,-1.5e-07,1\n");
}

static void folded_lines_are_distinct_and_have_no_stray_separators(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "start;method", 4, .thread = 1);
    sketch_add(sketch, "start;method", 3, .thread = 2);
    sketch_add(sketch, "main@1>helper@2;?;?", 2);
    sketch->model.functions.items[sketch_function(sketch, "method") - 1].name = "La/B;::c\n9 9";
    sketch->model.threads.items[0].name = "";
    PL_AUTO_CLOSE int fd = -1;
    assert_ok(pl_file_create(sketch_path(sketch, "folded"), false, &fd));
    assert_ok(pl_export(sketch_report(sketch), NULL, PL_EXPORT_FOLDED, fd, NULL));
    assert_ok(pl_file_load(sketch_path(sketch, "folded"), 1000, &sketch->text));
    assert_string_equal(
        pl_buffer_text(&sketch->text),
        "worker;start;La/B:::c\\x0a9 9 7\n[unnamed];main;helper;[libbare.so];[libbare.so] 2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_has_no_formulas),
        cmocka_unit_test(json_is_valid_whatever_the_bytes),
        sketch_test(cells_without_a_value),
        sketch_test(folded_lines_are_distinct_and_have_no_stray_separators),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
