/* The cursor, the containers, paths and the thread pool. */
#include <stdatomic.h>

#include "base/api.h"
#include "base/buffer.h"
#include "base/cursor.h"
#include "base/file.h"
#include "base/interner.h"
#include "base/text.h"
#include "base/thread.h"
#include "support/check.h"

static void cursor_fails_for_good_past_its_end(void **state)
{
    (void)state;
    struct pl_cursor cursor = pl_cursor_over("\x01\x02\x03", 3);
    assert_int_equal(pl_cursor_u16(&cursor), 0x0201);
    assert_int_equal(pl_cursor_u16(&cursor), 0);
    assert_true(cursor.failed);
    pl_cursor_seek(&cursor, 0);
    assert_int_equal(pl_cursor_u8(&cursor), 0);

    cursor = pl_cursor_over("abc", 3);
    assert_string_equal(pl_cursor_string(&cursor), "");
    assert_true(cursor.failed);
    cursor = pl_cursor_over("abc", 3);
    assert_false(pl_cursor_expect(&cursor, UINT64_MAX / 2 + 1, 2));
    cursor = pl_cursor_over("abc", 3);
    assert_true(pl_cursor_sub(&cursor, UINT64_MAX).failed);
}

static void cursor_reads_leb128(void **state)
{
    (void)state;
    struct pl_cursor cursor = pl_cursor_over("\xb9\x64\xff\x7e\x7f", 5);
    assert_int_equal(pl_cursor_uleb(&cursor), 12857);
    assert_int_equal(pl_cursor_sleb(&cursor), -129);
    assert_int_equal(pl_cursor_sleb(&cursor), -1);

    PL_AUTO_BUFFER struct pl_buffer buffer = {0};
    pl_buffer_put_uleb(&buffer, UINT64_MAX);
    cursor = pl_cursor_of(pl_buffer_bytes(&buffer));
    assert_int_equal(pl_cursor_uleb(&cursor), UINT64_MAX);
}

static void map_and_interner_survive_growth(void **state)
{
    (void)state;
    enum {
        COUNT = 50000
    };
    PL_AUTO_MAP struct pl_map map = {0};
    PL_AUTO_INTERNER struct pl_interner interner = {0};
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            assert_true(pl_map_put(&map, pl_pair(i, 0), i + round));
            assert_int_equal(pl_intern_bytes(&interner, &i, sizeof i), i);
        }
    }
    assert_int_equal(map.count, COUNT);
    assert_int_equal(pl_map_get(&map, 0), 1);
    assert_int_equal(pl_map_get(&map, pl_pair(COUNT - 1, 0)), COUNT);
    assert_int_equal(pl_map_get(&map, 1), PL_NONE);
    assert_int_equal(pl_interner_find(&interner, "absent"), PL_NONE);
}

static void sort_keeps_ties_in_order(void **state)
{
    (void)state;
    struct item {
        uint64_t key;
        uint64_t position;
    };
    /* The later rounds add a few to a long sorted list, which takes another way. */
    static const size_t counts[] = {5000, 1, 0, 2, 40, 1500};
    PL_AUTO_VECTOR PL_VECTOR(struct item) items = {0};
    for (size_t round = 0; round < PL_COUNT_OF(counts); round++) {
        for (size_t added = 0; added < counts[round]; added++) {
            struct item item = {pl_hash_u64(items.count) % 97, items.count};
            assert_true(pl_vector_push(&items, item));
        }
        pl_vector_sort_by_key(&items);
        for (size_t i = 1; i < items.count; i++) {
            const struct item *item = &items.items[i];
            assert_int_equal(item->key, pl_hash_u64(item->position) % 97);
            assert_true(item[-1].key < item->key ||
                        (item[-1].key == item->key && item[-1].position < item->position));
        }
    }
    assert_int_equal(pl_vector_count_up_to(&items, 96), items.count);
}

static void paths_are_normalized(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/a/./b//c/../d", "/a/b/d"}, {"/../a", "/a"}, {"./a/../../b", "../b"},
        {"../../a/..", "../.."},      {"/a/..", "/"},  {"a/b/", "a/b"},
    };
    for (size_t i = 0; i < PL_COUNT_OF(cases); i++) {
        PL_AUTO_FREE char *path = strdup(cases[i][0]);
        pl_path_normalize(path);
        assert_string_equal(path, cases[i][1]);
    }
}

static void only_well_formed_utf8_decodes(void **state)
{
    (void)state;
    uint32_t character;
    assert_int_equal(pl_utf8_decode("\xe2\x82\xac", &character), 3);
    assert_int_equal(character, 0x20ac);
    static const char *const invalid[] = {
        "\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\xff"};
    for (size_t i = 0; i < PL_COUNT_OF(invalid); i++)
        assert_int_equal(pl_utf8_decode(invalid[i], &character), 0);
}

static void options_may_be_older_or_newer(void **state)
{
    (void)state;
    uint32_t ours[3];
    assert_ok(pl_options_copy((uint32_t[]){8, 7}, ours, sizeof ours));
    assert_true(ours[1] == 7 && ours[2] == 0);
    assert_ok(pl_options_copy((uint32_t[]){16, 7, 8, 0}, ours, sizeof ours));
    assert_fails(pl_options_copy((uint32_t[]){16, 7, 8, 9}, ours, sizeof ours),
                 PL_ERROR_UNSUPPORTED, "newer");
    assert_fails(pl_options_copy((uint32_t[]){0}, ours, sizeof ours), PL_ERROR_ARGUMENT, "size");
}

static void files_are_stored_and_loaded_within_a_limit(void **state)
{
    PL_AUTO_FREE char *path = pl_format("%s/file", (const char *)*state);
    PL_AUTO_BUFFER struct pl_buffer contents = {0};
    assert_fails(pl_file_load(path, 9, &contents), PL_ERROR_NOT_FOUND, "/file");
    assert_ok(pl_file_store(path, (struct pl_bytes){(const uint8_t *)"hello", 5}));
    assert_fails(pl_file_load(path, 4, &contents), PL_ERROR_LIMIT, "larger");
    assert_ok(pl_file_load(path, 5, &contents));
    assert_string_equal(pl_buffer_text(&contents), "hello");
    int fd;
    assert_fails(pl_file_create(path, false, &fd), PL_ERROR_EXISTS, "cannot create");
}

struct tally {
    struct pl_pool *pool;
    atomic_size_t sum;
};

static struct pl_error *add_index(void *context, size_t index)
{
    struct tally *tally = context;
    tally->sum += index;
    return index == 1000 ? pl_error_create(PL_ERROR_LIMIT, "too far") : NULL;
}

static struct pl_error *add_hundred(void *context, size_t index)
{
    (void)index;
    return pl_pool_run(((struct tally *)context)->pool, add_index, context, 100);
}

static void pool_runs_nested_jobs_and_returns_a_failure(void **state)
{
    (void)state;
    for (unsigned threads = 1; threads <= 4; threads++) {
        struct tally tally = {0};
        assert_ok(pl_pool_create(threads, &tally.pool));
        assert_ok(pl_pool_run(tally.pool, add_hundred, &tally, 10));
        assert_int_equal(tally.sum, 10 * 4950);
        assert_fails(pl_pool_run(tally.pool, add_index, &tally, 2000), PL_ERROR_LIMIT, "too far");
        pl_pool_destroy(tally.pool);
    }
}

int main(void)
{
    const struct CMUnitTest base[] = {
        cmocka_unit_test(cursor_fails_for_good_past_its_end),
        cmocka_unit_test(cursor_reads_leb128),
        cmocka_unit_test(map_and_interner_survive_growth),
        cmocka_unit_test(sort_keeps_ties_in_order),
        cmocka_unit_test(paths_are_normalized),
        cmocka_unit_test(only_well_formed_utf8_decodes),
        cmocka_unit_test(options_may_be_older_or_newer),
        scratch_test(files_are_stored_and_loaded_within_a_limit),
        cmocka_unit_test(pool_runs_nested_jobs_and_returns_a_failure),
    };
    return cmocka_run_group_tests(base, NULL, NULL);
}
