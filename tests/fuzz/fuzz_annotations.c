/* The streams of annotations, in each dialect.
 * Input: a byte of options, then the stream. Any cutting must give the same events. */
#include "base/map.h"
#include "source/annotations.h"
#include "support/harness.h"

enum {
    IS_FROM_DRIVER = 0x80
};

static uint64_t digest_events(struct pl_annotation_decoder *decoder)
{
    PL_CLEANUP(pl_batch_deinit) struct pl_batch batch = {0};
    require_ok(pl_annotation_decoder_move(decoder, 0, &batch));
    uint64_t sum = 0;
    for (size_t i = 0; i < batch.events.count; i++) {
        struct pl_event event;
        pl_annotation_decode(&batch.events.items[i], &event);
        const struct pl_annotation_event *found = &event.annotation;
        REQUIRE(found->kind <= PL_ANNOTATION_JOB_STOP);
        REQUIRE(found->counter_class <= PL_ANNOTATION_STATE);
        sum =
            pl_hash_u64(sum + found->kind + event.time_ns + event.tid + found->id +
                        (uint64_t)found->value + digest_text(found->text) +
                        digest_text(found->name) + digest_text(found->unit) + digest(found->data));
    }
    return sum;
}

static uint64_t decode_in_steps(struct pl_cursor rest, bool is_from_driver, size_t step)
{
    PL_CLEANUP(pl_annotation_decoder_deinit) struct pl_annotation_decoder decoder = {0};
    while (pl_cursor_left(&rest)) {
        struct pl_annotation_piece piece = {
            .clock_offset_ns = 1000,
            .bytes = pl_cursor_bytes(&rest, PL_MIN(step, pl_cursor_left(&rest))),
        };
        require_ok(is_from_driver
                       ? pl_annotation_decoder_feed_driver(&decoder, 1, 2, 3, piece.bytes)
                       : pl_annotation_decoder_feed(&decoder, &piece));
    }
    PL_CLEANUP(pl_recording_deinit) struct pl_recording recording = {0};
    require_ok(pl_annotation_decoder_finish(&decoder, &recording));
    return digest_events(&decoder) + recording.warnings.count;
}

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    uint8_t options = pl_cursor_u8(&cursor);
    bool is_from_driver = options & IS_FROM_DRIVER;
    REQUIRE(decode_in_steps(cursor, is_from_driver, SIZE_MAX) ==
            decode_in_steps(cursor, is_from_driver, 1U + options % 64));
}
