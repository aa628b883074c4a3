/* A report reads back as it was written, and damage costs only what it touches. */
#include "base/file.h"
#include "base/text.h"
#include "report/format.h"
#include "report/reader.h"
#include "report/writer.h"
#include "support/check.h"

enum {
    START_NS = 1000
};

static void fill_model(struct pl_model *model, size_t samples)
{
    pl_model_init(model);
    model->info.command = "demo";
    model->info.start_ns = START_NS;
    model->info.end_ns = START_NS + samples * 1000;
    struct pl_report_image image = {"demo", "/demo", "", "", "", "", "", .status = PL_IMAGE_FOUND};
    assert_true(
        pl_vector_push(&model->sources,
                       (struct pl_report_source){"timer", "ns", .samples = samples}) &&
        pl_vector_push(&model->counters,
                       (struct pl_report_counter){"power", "Power", "W", .scale = 0.001}) &&
        pl_vector_push(&model->processes, (struct pl_report_process){"demo", 7}) &&
        pl_vector_push(&model->threads, (struct pl_report_thread){"main", 0, 7}) &&
        pl_vector_push(&model->images, image) &&
        pl_vector_push(&model->frames, (struct pl_report_frame){UINT64_MAX, 0, PL_NONE, PL_NONE}));
    for (uint32_t i = 0; i < samples; i++)
        assert_true(pl_vector_push(&model->stacks, (struct pl_report_stack){i - 1, 0}));
}

/* Commits twice: stacks alone, then names and a source file. */
static char *write_report(const char *folder, size_t samples)
{
    char *path = pl_format("%s/a.plr", folder);
    PL_CLEANUP(pl_model_deinit) struct pl_model model;
    fill_model(&model, samples);
    struct pl_writer *writer;
    assert_ok(pl_writer_create(path, &writer));
    for (uint64_t i = 0; i < samples; i++)
        assert_ok(
            pl_writer_add_row(writer, PL_STREAM_SAMPLES, 0,
                              (uint64_t[]){START_NS + i * 1000, 0, i % 3, pl_hash_u64(i), i, 0}));
    assert_ok(pl_writer_commit(writer, &model, PL_STAGE_STACKS));
    assert_true(
        pl_vector_push(&model.functions, (struct pl_report_function){"hot", .file = PL_NONE}));
    model.frames.items[0].symbol = 0;
    assert_ok(pl_writer_attach(writer, PL_ATTACHMENT_SOURCE, 3,
                               (struct pl_bytes){(const uint8_t *)"text", 4}));
    assert_ok(pl_writer_commit(writer, &model, PL_STAGE_COMPLETE));
    pl_writer_destroy(writer);
    return path;
}

static const char *first_name(const struct pl_reader *reader)
{
    return reader->model.functions.items[reader->model.frames.items[0].symbol].name;
}

static void reads_back_what_was_written(void **state)
{
    enum {
        SAMPLES = 20000
    };
    PL_AUTO_FREE char *path = write_report(*state, SAMPLES);
    struct pl_reader *reader;
    assert_ok(pl_reader_open(path, PL_READ_ALL, &reader));
    assert_int_equal(reader->stage, PL_STAGE_COMPLETE);
    assert_string_equal(first_name(reader), "hot");
    assert_true(reader->model.counters.items[0].scale == 0.001);
    assert_int_equal(reader->model.frames.items[0].address, UINT64_MAX);
    assert_int_equal(reader->model.stacks.items[SAMPLES - 1].parent, SAMPLES - 2);
    assert_true(reader->segments.count > 1);

    PL_AUTO_FREE uint64_t *values = calloc(PL_SEGMENT_MAX_ROWS, sizeof *values);
    uint64_t row = 0;
    for (size_t i = 0; i < reader->segments.count; i++) {
        assert_ok(pl_reader_column(reader, &reader->segments.items[i], PL_STREAM_VALUE, values));
        for (size_t j = 0; j < reader->segments.items[i].rows; j++)
            assert_int_equal(values[j], pl_hash_u64(row++));
    }
    assert_int_equal(row, SAMPLES);
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    assert_ok(pl_reader_attachment(reader, PL_ATTACHMENT_SOURCE, 3, &text));
    assert_string_equal(pl_buffer_text(&text), "text");
    assert_fails(pl_reader_attachment(reader, PL_ATTACHMENT_CODE, 3, &text), PL_ERROR_NOT_FOUND,
                 "");
    pl_reader_close(reader);
}

static void every_prefix_opens_at_its_last_commit(void **state)
{
    PL_AUTO_FREE char *path = write_report(*state, 5);
    PL_AUTO_BUFFER struct pl_buffer whole = {0};
    assert_ok(pl_file_load(path, SIZE_MAX, &whole));
    size_t opened = 0;
    for (size_t size = 0; size < whole.size; size++) {
        assert_ok(pl_file_store(path, (struct pl_bytes){whole.data, size}));
        struct pl_reader *reader = NULL;
        if (!pl_succeeded(pl_reader_open(path, PL_READ_ALL, &reader))) {
            assert_int_equal(opened, 0);
            continue;
        }
        opened++;
        assert_int_equal(reader->stage, PL_STAGE_STACKS);
        assert_string_equal(first_name(reader), "[demo]");
        pl_reader_close(reader);
    }
    assert_true(opened > 0);
}

static bool reads_without_complaint(const char *path)
{
    struct pl_reader *reader = NULL;
    bool is_sound =
        pl_succeeded(pl_reader_open(path, PL_READ_ALL, &reader)) && !reader->model.warnings.count;
    uint64_t values[5];
    for (enum pl_stream_column column = 0; is_sound && column < PL_STREAM_COLUMN_COUNT; column++)
        is_sound = pl_succeeded(pl_reader_column(reader, reader->segments.items, column, values));
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    is_sound =
        is_sound && pl_succeeded(pl_reader_attachment(reader, PL_ATTACHMENT_SOURCE, 3, &text));
    pl_reader_close(reader);
    return is_sound;
}

static void every_flipped_byte_is_noticed(void **state)
{
    PL_AUTO_FREE char *path = write_report(*state, 5);
    PL_AUTO_BUFFER struct pl_buffer whole = {0};
    assert_ok(pl_file_load(path, SIZE_MAX, &whole));
    assert_true(reads_without_complaint(path));
    for (size_t i = PL_REPORT_HEADER_SIZE; i < whole.size; i++) {
        whole.data[i] ^= 0x10;
        assert_ok(pl_file_store(path, pl_buffer_bytes(&whole)));
        assert_false(reads_without_complaint(path));
        whole.data[i] ^= 0x10;
    }
    whole.data[PL_REPORT_MAGIC_SIZE] = PL_REPORT_VERSION + 1;
    assert_ok(pl_file_store(path, pl_buffer_bytes(&whole)));
    struct pl_reader *reader;
    assert_fails(pl_reader_open(path, PL_READ_ALL, &reader), PL_ERROR_UNSUPPORTED, "format 2");
}

static void ids_that_lead_nowhere_are_refused(void **state)
{
    PL_AUTO_FREE char *path = pl_format("%s/loop.plr", (const char *)*state);
    PL_CLEANUP(pl_model_deinit) struct pl_model model;
    fill_model(&model, 2);
    model.stacks.items[0].parent = 1;
    struct pl_writer *writer;
    assert_ok(pl_writer_create(path, &writer));
    assert_ok(pl_writer_commit(writer, &model, PL_STAGE_COMPLETE));
    pl_writer_destroy(writer);
    struct pl_reader *reader;
    assert_fails(pl_reader_open(path, PL_READ_ALL, &reader), PL_ERROR_FORMAT, "contradict");
}

int main(void)
{
    const struct CMUnitTest report_file[] = {
        scratch_test(reads_back_what_was_written),
        scratch_test(every_prefix_opens_at_its_last_commit),
        scratch_test(every_flipped_byte_is_noticed),
        scratch_test(ids_that_lead_nowhere_are_refused),
    };
    return cmocka_run_group_tests(report_file, NULL, NULL);
}
