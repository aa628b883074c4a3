/* The decoder of annotation streams, and patterns for the names of spans. */
#include <inttypes.h>
#include <string.h>

#include "query/annotations/pattern.h"
#include "source/annotations.h"
#include "support/check.h"

#define BYTES(text) ((struct pl_bytes){(const uint8_t *)(text), sizeof(text) - 1})
#define GREETING "ANNOTATE 4\n\x0b\0\0\0\x0a\0\0\0\0"

enum {
    TAG = 9
};

/* clang-format off */
static const char STREAMLINE[] = GREETING
    "\x02\x0b\0\0\0" "\xac\x02" "\x7f" "\x01\x02\x03\x1b" "load"
    "\x63\x02\0\0\0" "??"
    "\x05\x07\0\0\0" "\x05" "ab\0" "GIF"
    "\x09\x04\0\0\0" "\x06\x00\x03\x40";
static const char DRIVER[] =
    "\x1c\x06" "\x07\0\0\0" "\x06\0" "\x1b\x01\x02\x03" "go"
    "\x1c\x07" "\x07\0\0\0" "\x02\0\0\0" "\x04\0" "disk"
    "\x1c\x04" "\x01\0" "p" "\x02\0\0\0" "BM"
    "\x1c\x05" "\0\0";
/* clang-format on */

/* A line for each event: kind, time, thread, id, colour, value, text and the size of its data. */
static const char *describe(struct pl_annotation_decoder *decoder, struct pl_buffer *text)
{
    PL_CLEANUP(pl_batch_deinit) struct pl_batch batch = {0};
    assert_ok(pl_annotation_decoder_move(decoder, TAG, &batch));
    for (size_t i = 0; i < batch.events.count; i++) {
        struct pl_event event;
        pl_annotation_decode(&batch.events.items[i], &event);
        const struct pl_annotation_event *found = &event.annotation;
        pl_buffer_print(text, "%d %" PRIu64 " %u/%u %d %x %" PRId64 " '%s' %zu\n", found->kind,
                        event.time_ns, event.pid, event.tid, (int)found->id, found->color,
                        found->value, found->text, found->data.size);
    }
    return pl_buffer_text(text);
}

static void feed(struct pl_annotation_decoder *decoder, uint32_t stream, struct pl_bytes bytes)
{
    struct pl_annotation_piece piece = {stream, .clock_offset_ns = 1000, .bytes = bytes};
    assert_ok(pl_annotation_decoder_feed(decoder, &piece));
}

static struct pl_bytes part_of(struct pl_bytes bytes, size_t offset, size_t size)
{
    return (struct pl_bytes){bytes.data + offset, PL_MIN(size, bytes.size - offset)};
}

static void streams_may_be_cut_anywhere(void **state)
{
    (void)state;
    for (size_t size = 1; size < sizeof STREAMLINE; size++) {
        PL_CLEANUP(pl_annotation_decoder_deinit) struct pl_annotation_decoder decoder = {0};
        PL_AUTO_BUFFER struct pl_buffer text = {0};
        for (size_t offset = 0; offset < sizeof STREAMLINE - 1; offset += size)
            feed(&decoder, 1, part_of(BYTES(STREAMLINE), offset, size));
        for (size_t offset = 0; offset < sizeof DRIVER - 1; offset += size)
            assert_ok(pl_annotation_decoder_feed_driver(&decoder, 20, 1, 50,
                                                        part_of(BYTES(DRIVER), offset, size)));
        assert_string_equal(describe(&decoder, &text), "0 1300 10/11 -1 1010203 0 'load' 0\n"
                                                       "6 1005 10/11 0 0 0 'ab' 3\n"
                                                       "8 1006 10/11 3 0 -64 '' 0\n"
                                                       "0 50 20/1 7 1010203 0 'go' 0\n"
                                                       "3 50 20/1 7 0 0 'disk' 0\n"
                                                       "6 50 20/1 0 0 0 'p' 2\n"
                                                       "5 50 20/1 0 0 0 '' 0\n");
        assert_int_equal(decoder.damaged + decoder.oversized + decoder.held_bytes, 0);
    }
}

static void a_closed_streams_number_can_be_used_again(void **state)
{
    (void)state;
    PL_CLEANUP(pl_annotation_decoder_deinit) struct pl_annotation_decoder decoder = {0};
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    feed(&decoder, 1, BYTES(GREETING "\x06\x09\0\0\0\x01half"));
    feed(&decoder, 2, BYTES(GREETING "\x06\x03\0\0\0\x01o"));
    pl_annotation_decoder_close(&decoder, 1);
    feed(&decoder, 1, BYTES(GREETING "\x06\x02\0\0\0\x02n"));
    feed(&decoder, 2, BYTES("k"));
    assert_string_equal(describe(&decoder, &text), "5 1002 10/11 0 0 0 'n' 0\n"
                                                   "5 1001 10/11 0 0 0 'ok' 0\n");
    assert_int_equal(decoder.streams.count, 2);
}

static void a_batchs_own_events_move_with_its_storage(void **state)
{
    (void)state;
    PL_CLEANUP(pl_annotation_decoder_deinit) struct pl_annotation_decoder decoder = {0};
    PL_CLEANUP(pl_batch_deinit) struct pl_batch batch = {0};
    pl_buffer_put_string(&batch.storage, "own");
    assert_true(pl_vector_push(&batch.events, (struct pl_raw_event){.data = batch.storage.data}));
    for (uint32_t stream = 0; stream < 5000; stream++)
        feed(&decoder, stream, BYTES(STREAMLINE));
    assert_ok(pl_annotation_decoder_move(&decoder, TAG, &batch));
    assert_ptr_equal(batch.events.items[0].data, batch.storage.data);
    assert_int_equal(batch.events.count, 1 + 3 * 5000);
}

/* Its worth is greatest under the sanitizers. */
static void no_bytes_are_an_error(void **state)
{
    (void)state;
    uint64_t seed = 1;
    uint64_t damaged = 0;
    for (int round = 0; round < 20000; round++) {
        PL_CLEANUP(pl_annotation_decoder_deinit) struct pl_annotation_decoder decoder = {0};
        PL_AUTO_BUFFER struct pl_buffer text = {0};
        uint8_t bytes[64];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)((seed = pl_hash_u64(seed + 1)) % (round % 2 ? 4 : 256));
        struct pl_bytes message = {bytes, sizeof bytes};
        memcpy(bytes, (uint8_t[]){(uint8_t)(round / 2 % 18), bytes[9] % 4 * 16, 0, 0, 0}, 5);
        feed(&decoder, 1, BYTES(GREETING));
        feed(&decoder, 1, message);
        memcpy(bytes, (uint8_t[]){32, 0, (uint8_t)(round % 7)}, 3);
        feed(&decoder, 2, BYTES(PL_RING_GREETING));
        feed(&decoder, 2, message);
        memcpy(bytes, (uint8_t[]){0x1c, (uint8_t)(round % 11)}, 2);
        assert_ok(pl_annotation_decoder_feed_driver(&decoder, 1, 1, 1, message));
        describe(&decoder, &text);
        assert_in_range(decoder.held_bytes, 0, 3 * sizeof bytes);
        damaged += decoder.damaged;
    }
    assert_true(damaged > 0);
}

static void patterns_match_texts_and_numbers(void **state)
{
    (void)state;
    assert_true(pl_pattern_matches("frame #", "frame 120"));
    assert_true(pl_pattern_matches("job ##", "job #5"));
    assert_true(pl_pattern_matches("*a*b", "xaab ab"));
    assert_true(pl_pattern_matches("*", ""));
    assert_true(pl_pattern_matches("C:\\tmp [1]?", "C:\\tmp [1]?"));
    assert_false(pl_pattern_matches("frame #", "frame start"));
    assert_false(pl_pattern_matches("frame", "frame 1"));
    assert_false(pl_pattern_matches("a\\*b", "axb"));

    const char *text = "h264 *\\ #12 of 3rd";
    PL_AUTO_BUFFER struct pl_buffer pattern = {0};
    pl_pattern_put(&pattern, text, true);
    assert_string_equal(pl_buffer_text(&pattern), "h264 \\*\\\\ \\## of 3rd");
    assert_true(pl_pattern_matches(pl_buffer_text(&pattern), text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_may_be_cut_anywhere),
        cmocka_unit_test(a_closed_streams_number_can_be_used_again),
        cmocka_unit_test(a_batchs_own_events_move_with_its_storage),
        cmocka_unit_test(no_bytes_are_an_error),
        cmocka_unit_test(patterns_match_texts_and_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
