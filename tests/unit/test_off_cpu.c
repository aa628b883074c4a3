/* Waits come out in order and with their lengths, however many a long one holds back. */
#include "analysis/off_cpu.h"
#include "base/file.h"
#include "base/text.h"
#include "report/reader.h"
#include "support/check.h"

enum {
    WAITS = 100000,
    THREADS = 7,
    STEP_NS = 10,
};

/* Thread 0 waits through `long_wait` turns. The others take turns, and each waits for its next. */
static uint32_t thread_of(size_t turn, size_t long_wait)
{
    return turn % long_wait == 0 ? 0 : 1 + (uint32_t)(turn % (THREADS - 1));
}

static void write_waits(const char *path, size_t long_wait)
{
    struct pl_model model;
    pl_model_init(&model);
    model.info.end_ns = (uint64_t)WAITS * STEP_NS;
    assert_true(pl_vector_push(&model.sources, (struct pl_report_source){.name = "", .unit = ""}));
    struct pl_off_cpu off_cpu = {0};
    assert_ok(pl_writer_create(path, &off_cpu.writer));
    for (size_t turn = 0; turn < WAITS; turn++) {
        uint64_t row[PL_STREAM_COLUMN_COUNT] = {
            [PL_STREAM_TIME] = turn * STEP_NS, [PL_STREAM_THREAD] = thread_of(turn, long_wait)};
        assert_ok(pl_off_cpu_begin(&off_cpu, 0, row));
        assert_true(off_cpu.waits.capacity + off_cpu.stragglers.capacity < WAITS / 4);
    }
    assert_ok(pl_off_cpu_finish(&off_cpu, model.info.end_ns));
    assert_ok(pl_writer_commit(off_cpu.writer, &model, PL_STAGE_COMPLETE));
    pl_writer_destroy(off_cpu.writer);
    pl_off_cpu_deinit(&off_cpu);
    pl_model_deinit(&model);
}

static void check_waits(size_t long_wait)
{
    PL_AUTO_FREE char *folder = NULL;
    assert_ok(pl_folder_create_temporary(&folder));
    PL_AUTO_FREE char *path = pl_format("%s/waits.plr", folder);
    write_waits(path, long_wait);
    struct pl_reader *reader;
    assert_ok(pl_reader_open(path, PL_READ_ALL, &reader));
    static uint64_t times[PL_SEGMENT_MAX_ROWS];
    static uint64_t lengths[PL_SEGMENT_MAX_ROWS];
    size_t turn = 0;
    for (size_t i = 0; i < reader->segments.count; i++) {
        const struct pl_segment *segment = &reader->segments.items[i];
        assert_ok(pl_reader_column(reader, segment, PL_STREAM_TIME, times));
        assert_ok(pl_reader_column(reader, segment, PL_STREAM_VALUE, lengths));
        for (size_t row = 0; row < segment->rows; row++, turn++) {
            size_t next = turn + 1;
            while (next < WAITS && thread_of(next, long_wait) != thread_of(turn, long_wait))
                next++;
            assert_int_equal(times[row], turn * STEP_NS);
            assert_int_equal(lengths[row], (next - turn) * STEP_NS);
        }
    }
    assert_int_equal(turn, WAITS);
    pl_reader_close(reader);
    pl_folder_remove(folder);
}

static void short_waits_stay_in_memory(void **state)
{
    (void)state;
    check_waits(101);
}

static void long_waits_send_the_others_to_disk(void **state)
{
    (void)state;
    check_waits(30011);
    check_waits(WAITS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_waits_stay_in_memory),
        cmocka_unit_test(long_waits_send_the_others_to_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
