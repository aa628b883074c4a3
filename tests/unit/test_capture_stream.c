/* The capture stream: what the agent writes, the reader and the catalog give back. */
#include "support/check.h"

#include "agent/records.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "pathline.h"
#include "report/writer.h"
#include "source/capture_source.h"

#include <linux/perf_event.h>

enum {
    CHUNKS = 6,
    READINGS_PER_CHUNK = 50,
    START_NS = 1000,
};

static const uint64_t DAY_NS = PL_NS_PER_SECOND * 24 * 60 * 60;

static void write_records(struct pl_link *link)
{
    PL_CLEANUP(pl_records_deinit) struct pl_records records = {.link = link};
    struct pl_event mapping = {
        PL_EVENT_MAPPING, .pid = 7, .tid = 8,
        .mapping = {0x1000, 0x2000, 0x300, "/bin/app", .build_id = {2, {0xab, 0xcd}}}};
    pl_records_put(&records, &mapping);
    for (uint32_t i = 0; i < CHUNKS * READINGS_PER_CHUNK; i++) {
        struct pl_event reading = {.time_ns = START_NS + i, .counter = {0, -(int64_t)i}};
        pl_records_put_reading(&records, &reading);
        records.ordered_until_ns = reading.time_ns;
        if ((i + 1) % READINGS_PER_CHUNK == 0)
            pl_records_flush(&records);
    }
}

/* Returns the store, still open. */
static struct pl_store *write_capture(const char *path, uint64_t wall_ns, bool has_end)
{
    struct pl_store *store;
    assert_ok(pl_store_create(path, &store));
    PL_CLEANUP(pl_link_deinit) struct pl_link link;
    pl_link_init(&link, -1, -1, store);
    struct perf_event_attr attr = {.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID |
                                                  PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
                                   .sample_id_all = 1};
    pl_link_send(&link, PL_CHUNK_TARGET, &(struct pl_target_description){.machine = "armv7l"});
    pl_link_send(
        &link, PL_CHUNK_EVENT,
        &(struct pl_event_description){{(uint8_t *)&attr, sizeof attr}, .source = "timer"});
    pl_link_send(&link, PL_CHUNK_COUNTER, &(struct pl_counter_entry){"heat", .scale = 0.25});
    pl_link_send(&link, PL_CHUNK_STARTED, &(struct pl_started){START_NS, wall_ns, true});
    write_records(&link);
    pl_link_send(&link, PL_CHUNK_MODULE,
                 &(struct pl_module_note){"wifi", 0xbf000000, 0x4000,
                                          .sections = {(uint8_t *)"bf000040 .text", 15}});
    if (has_end)
        pl_link_send(&link, PL_CHUNK_END, &(struct pl_status){.elapsed_ns = PL_NS_PER_SECOND});
    pl_link_close(&link);
    assert_null(link.failure);
    return store;
}

/* Returns how many readings there were, having checked each. */
static uint32_t read_all(struct pl_source *source, bool checks_values)
{
    uint32_t readings = 0;
    for (bool is_last = false; !is_last;) {
        PL_CLEANUP(pl_batch_deinit) struct pl_batch batch = {0};
        assert_ok(source->read(source, &batch));
        is_last = batch.is_last;
        for (size_t i = 0; i < batch.events.count; i++) {
            struct pl_event event;
            source->decode(source, &batch.events.items[i], &event);
            if (checks_values && event.kind == PL_EVENT_MAPPING && !event.mapping.is_kernel) {
                assert_string_equal(event.mapping.path, "/bin/app");
                assert_int_equal(event.mapping.build_id.bytes[1], 0xcd);
            }
            if (checks_values && event.kind == PL_EVENT_COUNTER) {
                assert_int_equal(event.counter.value, -(int64_t)readings);
                assert_int_equal(batch.events.items[i].time_ns, START_NS + readings);
            }
            readings += event.kind == PL_EVENT_COUNTER;
        }
    }
    return readings;
}

static void reader_gives_back_what_was_written(void **state)
{
    PL_AUTO_FREE char *path = pl_format("%s/run.plc", (char *)*state);
    pl_store_destroy(write_capture(path, DAY_NS, true));
    struct pl_source *source;
    assert_ok(pl_capture_source_open(path, &source));
    const struct pl_recording *recording = &source->recording;
    assert_int_equal(recording->arch, PL_ARCH_ARM);
    assert_true(recording->counters.items[0].scale == 0.25);
    assert_string_equal(recording->module_sections.items[0].name, ".text");
    assert_int_equal(recording->module_sections.items[0].runtime_addr, 0xbf000040);
    assert_int_equal(read_all(source, true), CHUNKS * READINGS_PER_CHUNK);
    assert_false(recording->is_incomplete);
    assert_int_equal(recording->warnings.count, 0);
    pl_source_destroy(source);
}

struct stream {
    char *capture;
    char *path;
    struct pl_buffer bytes;
};

static void stream_deinit(struct stream *stream)
{
    free(stream->capture);
    free(stream->path);
    pl_buffer_deinit(&stream->bytes);
}

static struct stream make_stream(const char *folder)
{
    struct stream stream = {pl_format("%s/run.plc", folder),
                            .path = pl_format("%s/run.plc/stream", folder)};
    pl_store_destroy(write_capture(stream.capture, DAY_NS, true));
    assert_ok(pl_file_load(stream.path, SIZE_MAX, &stream.bytes));
    return stream;
}

/* Null if the capture is refused. */
static struct pl_source *open_as(const struct stream *stream, size_t size)
{
    struct pl_source *source = NULL;
    assert_ok(pl_file_store(stream->path, (struct pl_bytes){stream->bytes.data, size}));
    pl_error_destroy(pl_capture_source_open(stream->capture, &source));
    return source;
}

static void any_cut_or_flip_gives_a_right_prefix_and_says_so(void **state)
{
    PL_CLEANUP(stream_deinit) struct stream stream = make_stream(*state);
    struct pl_chunk hello;
    assert_int_equal(pl_chunk_parse(pl_buffer_bytes(&stream.bytes), &hello), PL_CHUNK_WHOLE);
    for (size_t at = 0; at < stream.bytes.size; at++) {
        for (uint8_t flip = 0; flip <= 1; flip++) {
            stream.bytes.data[at] ^= flip;
            struct pl_source *source = open_as(&stream, flip ? stream.bytes.size : at);
            stream.bytes.data[at] ^= flip;
            assert_int_equal(source != NULL, at >= hello.size);
            if (!source)
                continue;
            assert_int_equal(read_all(source, true) % READINGS_PER_CHUNK, 0);
            assert_true(source->recording.is_incomplete && source->recording.warnings.count);
            pl_source_destroy(source);
        }
    }
}

/* The sums are made right again, so that the damage reaches the decoders. */
static void changed_payloads_are_read_within_their_bounds(void **state)
{
    PL_CLEANUP(stream_deinit) struct stream stream = make_stream(*state);
    PL_CLEANUP(pl_unpacker_deinit) struct pl_unpacker unpacker = {0};
    PL_AUTO_BUFFER struct pl_buffer original = stream.bytes;
    stream.bytes = (struct pl_buffer){0};
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        stream.bytes.size = 0;
        struct pl_chunk chunk;
        for (size_t at = 0; at < original.size; at += chunk.size) {
            pl_chunk_parse((struct pl_bytes){original.data + at, original.size - at}, &chunk);
            size_t start = pl_chunk_begin(&stream.bytes);
            assert_true(pl_unpacker_take(&unpacker, &chunk, &stream.bytes));
            seed = pl_hash_u64(seed + 1);
            if (at && seed % 4 == 0)
                stream.bytes.data[stream.bytes.size - 1 - (seed >> 8) % chunk.unpacked_size] =
                    (uint8_t)(seed >> 40);
            pl_chunk_end(&stream.bytes, start, chunk.kind);
        }
        struct pl_source *source = open_as(&stream, stream.bytes.size);
        assert_non_null(source);
        assert_in_range(read_all(source, false), 0, CHUNKS * READINGS_PER_CHUNK);
        pl_source_destroy(source);
    }
}

static void write_report(const char *path, uint64_t wall_ns)
{
    PL_CLEANUP(pl_model_deinit) struct pl_model model;
    pl_model_init(&model);
    model.info.started_wall_ns = wall_ns;
    struct pl_writer *writer;
    assert_ok(pl_writer_create(path, &writer));
    assert_ok(pl_writer_commit(writer, &model, PL_STAGE_COMPLETE));
    pl_writer_destroy(writer);
}

static void catalog_lists_newest_first_with_states_and_reports(void **state)
{
    PL_AUTO_ARENA struct pl_arena arena = {0};
#define PATH(name) pl_arena_format(&arena, "%s/" name, (char *)*state)
    const uint64_t day = 15000 * DAY_NS;
    pl_store_destroy(write_capture(PATH("old.plc"), day, true));
    pl_store_destroy(write_capture(PATH("cut.plc"), day + DAY_NS, false));
    struct pl_store *live = write_capture(PATH("live.plc"), day + 2 * DAY_NS, false);
    pl_store_destroy(write_capture(PATH("no-battery.plc"), 5, true));
    write_report(PATH("renamed.plr"), day);
    assert_ok(pl_file_store(PATH("junk.plr"), (struct pl_bytes){(uint8_t *)"junk", 4}));
    assert_ok(pl_file_store(PATH("notes.txt"), (struct pl_bytes){0}));

    struct pl_table *table;
    assert_ok(pl_catalog_list(*state, &table));
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    for (uint32_t row = 0; row < pl_table_row_count(table); row++)
        pl_buffer_print(&text, "%s %s %s;", pl_table_text(table, row, 1),
                        pl_table_text(table, row, 4), pl_path_name(pl_table_text(table, row, 3)));
    assert_string_equal(pl_buffer_text(&text),
                        "no-battery.plc complete ;live.plc recording ;cut.plc incomplete ;"
                        "old.plc complete ;renamed.plr complete old.plc;junk.plr damaged ;");
    pl_table_destroy(table);
    pl_store_destroy(live);
    assert_fails(pl_catalog_list(PATH("absent"), &table), PL_ERROR_NOT_FOUND, "absent");
#undef PATH
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(reader_gives_back_what_was_written),
        scratch_test(any_cut_or_flip_gives_a_right_prefix_and_says_so),
        scratch_test(changed_payloads_are_read_within_their_bounds),
        scratch_test(catalog_lists_newest_first_with_states_and_reports),
    };
    return cmocka_run_group_tests_name("capture_stream", tests, NULL, NULL);
}
