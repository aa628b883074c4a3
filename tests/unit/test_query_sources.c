/* Source text, and finding sources that have moved. */
#include "base/file.h"
#include "base/text.h"
#include "support/check.h"
#include "support/sketch.h"

static struct pl_bytes bytes_of(const char *text)
{
    return (struct pl_bytes){(const uint8_t *)text, strlen(text)};
}

static const char *store(struct sketch *sketch, const char *name, const char *text)
{
    const char *path = sketch_path(sketch, name);
    PL_AUTO_FREE char *folder = pl_path_folder(path);
    assert_ok(pl_folder_create(folder));
    assert_ok(pl_file_store(path, bytes_of(text)));
    return path;
}

static void the_kept_text_is_shown_after_an_edit(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@1;work@2", 3);
    sketch_add(sketch, "main@1;work@5", 1);
    assert_ok(pl_writer_attach(sketch->writer, PL_ATTACHMENT_SOURCE, 0,
                               bytes_of("\xef\xbb\xbfone\r\ntwo %s\rthree")));
    sketch->model.files.items[0] = (struct pl_report_file){store(sketch, "app.c", "edited\n"), 100};
    sketch->model.images.items[0].modified_ns = 200;
    sketch_query(sketch, PL_VIEW_SOURCE, .function = sketch_function(sketch, "work"));
    assert_cells(sketch, "line self total is_in_function text",
                 "1 0 4 0 one | 2 3 3 1 two %s | 3 0 0 0 three | 5 1 1 1 -");
    sketch_query(sketch, PL_VIEW_FILES);
    assert_cells(sketch, "self is_kept is_changed is_newer", "4 1 1 0");
}

static const char *find_with(struct sketch *sketch, const char *from, const char *to)
{
    struct pl_source_rule rule = {sizeof rule, .from = from, .to = to};
    sketch_query(sketch, PL_VIEW_FILES, .source_rules = &rule, .source_rule_count = 1);
    return cell_text(sketch->table, 0, "found");
}

static void moved_sources_are_found(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@1", 1);
    sketch->model.images.items[0].modified_ns = 200;
    const char *moved = store(sketch, "tree/src/app.c", "moved\n");
    const char *tree = sketch_path(sketch, "tree");
    store(sketch, "tree/app.c", "a namesake\n");
    assert_fails(sketch_try(sketch, (struct pl_query){.view = PL_VIEW_SOURCE, .file = SKETCH_FILE}),
                 PL_ERROR_NOT_FOUND, "neither in the report nor");

    assert_string_equal(find_with(sketch, NULL, tree), moved);
    assert_string_equal(find_with(sketch, "/build/app", tree), moved);
    assert_string_equal(find_with(sketch, "/build/app/", sketch_path(sketch, "tree/")), moved);
    assert_string_equal(find_with(sketch, SKETCH_FILE, moved), moved);
    assert_string_equal(
        find_with(sketch, "/build/app/lib/x.h", sketch_path(sketch, "tree/lib/x.h")), moved);
    assert_cells(sketch, "is_kept is_newer", "0 1");
    assert_string_equal(find_with(sketch, "/build/ap", tree), "");
    assert_string_equal(find_with(sketch, "/elsewhere/x.h", sketch_path(sketch, "tree/x.h")), "");

    struct pl_source_rule rule = {sizeof rule, .to = tree};
    sketch_query(sketch, PL_VIEW_SOURCE, .file = moved, .source_rules = &rule,
                 .source_rule_count = 1);
    assert_cells(sketch, "file self text", SKETCH_FILE " 1 moved");
}

static uint32_t count_lines(struct sketch *sketch, const char *file)
{
    return pl_table_row_count(sketch_query(sketch, PL_VIEW_FILE_LINES, .file = file));
}

static void an_editors_path_picks_the_right_file(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@1", 1);
    assert_true(
        pl_vector_push(&sketch->model.files, (struct pl_report_file){"/build/lib/app.c", 0}));
    assert_int_equal(count_lines(sketch, "/home/me/project/src/app.c"), 1);
    assert_int_equal(count_lines(sketch, "src/app.c"), 1);
    assert_int_equal(count_lines(sketch, "/home/me/project/lib/app.c"), 0);
    assert_int_equal(count_lines(sketch, "/home/me/app.c"), 0);
    assert_int_equal(count_lines(sketch, "/home/me/src/myapp.c"), 0);
}

static void a_namesake_of_a_file_that_is_in_place_gets_no_heat(void **state)
{
    struct sketch *sketch = *state;
    sketch_add(sketch, "main@1", 1);
    sketch->model.files.items[0].path = store(sketch, "one/main.c", "profiled\n");
    assert_int_equal(count_lines(sketch, store(sketch, "two/main.c", "another program\n")), 0);
    assert_int_equal(count_lines(sketch, sketch_path(sketch, "two/../one/main.c")), 1);
    assert_int_equal(count_lines(sketch, "main.c"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(the_kept_text_is_shown_after_an_edit),
        sketch_test(moved_sources_are_found),
        sketch_test(an_editors_path_picks_the_right_file),
        sketch_test(a_namesake_of_a_file_that_is_in_place_gets_no_heat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
