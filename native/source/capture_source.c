/* Reads a .plc in two passes: first its description, because files arrive after the samples that
 * need them, and then its records. In a growing capture the first pass keeps ahead of the second.
 */
#include "source/capture_source.h"

#include <inttypes.h>

#include "source/annotations.h"
#include "source/capture_metadata.h"
#include "source/spe/capture.h"

enum tag {
    TAG_PERF_RECORD,
    TAG_READING,
    TAG_TICK, /* only says that its time has come */
    TAG_HOLD,
    TAG_ANNOTATION,
    TAG_KERNEL_MAPPING, /* the data is a struct pl_event */
};

struct capture_source {
    struct pl_source source;
    struct pl_stream_reader reader;
    struct pl_capture_metadata metadata;
    struct pl_unpacker unpacker;
    struct pl_annotation_decoder annotations;
    uint64_t valid_size; /* of the stream, as far as the first pass got */
    bool is_growing;
    bool has_begun;
};

static struct pl_error *warn_of_damage(struct capture_source *capture, uint64_t offset)
{
    capture->source.recording.is_incomplete = true;
    capture->source.recording.end_ns = 0;
    capture->valid_size = offset;
    capture->is_growing = false;
    return pl_recording_warn(&capture->source.recording,
                             "copy it again from where it was made, or record again",
                             "%s is damaged at byte %" PRIu64 "; what follows is left out",
                             capture->reader.path, offset);
}

/* Takes the first pass as far as the stream goes. Leaves in `*state` what it stopped at. */
static struct pl_error *read_notes(struct capture_source *capture, enum pl_chunk_state *state)
{
    struct pl_stream_reader *reader = &capture->reader;
    uint64_t second_pass_offset = reader->offset;
    reader->offset = capture->valid_size;
    struct pl_chunk chunk;
    for (;;) {
        capture->valid_size = reader->offset;
        if ((*state = pl_stream_reader_peek(reader, &chunk)) != PL_CHUNK_WHOLE)
            break;
        if (chunk.kind == PL_CHUNK_RECORDS) {
            reader->offset += chunk.size;
            continue;
        }
        if ((*state = pl_stream_reader_load(reader, &chunk)) != PL_CHUNK_WHOLE)
            break;
        struct pl_error *error = pl_capture_metadata_take(&capture->metadata, &chunk);
        if (error && pl_error_code(error) != PL_ERROR_FORMAT)
            return error;
        if (!pl_succeeded(error)) {
            *state = PL_CHUNK_DAMAGED;
            break;
        }
    }
    reader->offset = second_pass_offset;
    return NULL;
}

static struct pl_error *read_description(struct capture_source *capture)
{
    struct pl_recording *recording = &capture->source.recording;
    enum pl_chunk_state state;
    capture->is_growing = capture->is_growing && pl_stream_reader_refresh(&capture->reader);
    capture->source.bytes_total = capture->reader.size;
    PL_TRY(read_notes(capture, &state));
    capture->is_growing &= !capture->metadata.has_end && state != PL_CHUNK_DAMAGED;
    if (!capture->metadata.is_settled && (!capture->is_growing || recording->start_ns))
        PL_TRY(pl_capture_metadata_settle(&capture->metadata));
    if (state == PL_CHUNK_DAMAGED)
        return warn_of_damage(capture, capture->valid_size);
    if (capture->metadata.has_end || capture->is_growing)
        return NULL;
    recording->is_incomplete = true;
    return pl_recording_warn(
        recording, "its last moments, and images that had not arrived, are missing",
        "the capture is incomplete: it was cut off, or is still being recorded");
}

static struct pl_error *list_kernel_mappings(struct capture_source *capture, struct pl_batch *batch)
{
    for (size_t i = 0; i < capture->metadata.kernel_mappings.count; i++) {
        const struct pl_event *event = &capture->metadata.kernel_mappings.items[i];
        struct pl_raw_event raw = {event->time_ns, (const uint8_t *)event, sizeof *event,
                                   TAG_KERNEL_MAPPING};
        PL_TRY_ALLOC(pl_vector_push(&batch->events, raw));
    }
    return NULL;
}

/* Sets `*is_whole` unless the records end in a broken one. */
static struct pl_error *list_records(struct capture_source *capture, struct pl_batch *batch,
                                     bool *is_whole)
{
    struct pl_cursor cursor = pl_cursor_of(pl_buffer_bytes(&batch->storage));
    batch->ordered_until_ns = pl_cursor_u64(&cursor);
    for (struct pl_perf_record record; pl_perf_record_next(&cursor, &record);) {
        if (record.type == PL_RECORD_ANNOTATION) {
            PL_TRY(pl_annotation_decoder_take_record(&capture->annotations, record.bytes));
            continue;
        }
        struct pl_raw_event raw = {.data = record.bytes.data, .size = (uint32_t)record.bytes.size};
        if (record.type == PL_RECORD_READING) {
            struct pl_cursor time =
                pl_cursor_at(record.bytes, offsetof(struct pl_reading_record, time_ns));
            raw.time_ns = pl_cursor_u64(&time);
            raw.tag = TAG_READING;
        } else if (record.type == PL_RECORD_HOLD) {
            struct pl_cursor time =
                pl_cursor_at(record.bytes, offsetof(struct pl_hold_record, time_ns));
            raw.time_ns = pl_cursor_u64(&time);
            raw.tag = TAG_HOLD;
        } else if (pl_is_spe_record(record.type)) {
            PL_TRY(pl_spe_take_capture_record(&capture->source, &capture->metadata.decoder, &record,
                                              &raw.time_ns));
            raw.tag = TAG_TICK;
            if (!raw.time_ns)
                continue;
        } else {
            raw.time_ns = pl_perf_record_time(&capture->metadata.decoder, record.bytes);
        }
        PL_TRY_ALLOC(pl_vector_push(&batch->events, raw));
    }
    *is_whole = !cursor.failed && !pl_cursor_left(&cursor);
    return pl_annotation_decoder_move(&capture->annotations, TAG_ANNOTATION, batch);
}

static struct pl_error *read_records(struct pl_source *source, struct pl_batch *batch)
{
    struct capture_source *capture = (struct capture_source *)source;
    struct pl_stream_reader *reader = &capture->reader;
    if (capture->is_growing)
        PL_TRY(read_description(capture));
    if (!capture->has_begun && capture->metadata.is_settled) {
        capture->has_begun = true;
        return list_kernel_mappings(capture, batch);
    }
    struct pl_chunk chunk;
    for (;; reader->offset += chunk.size) {
        source->bytes_read = reader->offset;
        batch->is_waiting =
            capture->is_growing && (!capture->has_begun || reader->offset >= capture->valid_size);
        if (batch->is_waiting)
            return NULL;
        batch->is_last = reader->offset >= capture->valid_size ||
                         pl_stream_reader_peek(reader, &chunk) != PL_CHUNK_WHOLE;
        if (batch->is_last)
            return NULL;
        if (chunk.kind == PL_CHUNK_RECORDS)
            break;
    }
    bool is_whole = false;
    if (pl_stream_reader_load(reader, &chunk) == PL_CHUNK_WHOLE &&
        pl_unpacker_take(&capture->unpacker, &chunk, &batch->storage))
        PL_TRY(list_records(capture, batch, &is_whole));
    PL_TRY_ALLOC(!batch->storage.failed && !reader->bytes.failed);
    batch->is_last = !is_whole;
    return is_whole ? NULL : warn_of_damage(capture, source->bytes_read);
}

static struct pl_error *read_batch(struct pl_source *source, struct pl_batch *batch)
{
    struct capture_source *capture = (struct capture_source *)source;
    PL_TRY(read_records(source, batch));
    return batch->is_last ? pl_annotation_decoder_finish(&capture->annotations, &source->recording)
                          : NULL;
}

static void decode_reading(const struct pl_source *source, const struct pl_raw_event *raw,
                           struct pl_event *event)
{
    struct pl_cursor body =
        pl_cursor_at((struct pl_bytes){raw->data, raw->size}, PL_PERF_HEADER_SIZE);
    *event = (struct pl_event){.kind = PL_EVENT_COUNTER, .source = PL_NONE};
    event->counter.counter = pl_cursor_u32(&body);
    event->cpu = pl_cursor_u32(&body);
    event->pid = pl_cursor_u32(&body);
    event->tid = pl_cursor_u32(&body);
    event->time_ns = pl_cursor_u64(&body);
    event->counter.value = (int64_t)pl_cursor_u64(&body);
    if (body.failed || event->counter.counter >= source->recording.counters.count)
        event->kind = PL_EVENT_DAMAGED;
}

static void decode_hold(const struct pl_raw_event *raw, struct pl_event *event)
{
    struct pl_cursor body =
        pl_cursor_at((struct pl_bytes){raw->data, raw->size}, PL_PERF_HEADER_SIZE);
    *event = (struct pl_event){PL_EVENT_HOLD, .source = PL_NONE, .tid = PL_NONE, .cpu = PL_NONE};
    event->pid = pl_cursor_u32(&body);
    event->is_held = pl_cursor_u32(&body);
    event->time_ns = pl_cursor_u64(&body);
    if (body.failed)
        event->kind = PL_EVENT_DAMAGED;
}

static void decode(struct pl_source *source, const struct pl_raw_event *raw, struct pl_event *event)
{
    const struct capture_source *capture = (const struct capture_source *)source;
    if (PL_LIKELY(raw->tag == TAG_PERF_RECORD))
        pl_perf_record_decode(&capture->metadata.decoder, (struct pl_bytes){raw->data, raw->size},
                              event);
    else if (raw->tag == TAG_READING)
        decode_reading(source, raw, event);
    else if (raw->tag == TAG_TICK)
        *event = (struct pl_event){PL_EVENT_IGNORED, .time_ns = raw->time_ns};
    else if (raw->tag == TAG_HOLD)
        decode_hold(raw, event);
    else if (raw->tag == TAG_ANNOTATION)
        pl_annotation_decode(raw, event);
    else
        memcpy(event, raw->data, sizeof *event);
}

static void deinit(struct pl_source *source)
{
    struct capture_source *capture = (struct capture_source *)source;
    pl_stream_reader_deinit(&capture->reader);
    pl_capture_metadata_deinit(&capture->metadata);
    pl_annotation_decoder_deinit(&capture->annotations);
    pl_unpacker_deinit(&capture->unpacker);
}

static struct pl_error *open_capture(struct capture_source *capture, const char *path)
{
    struct pl_recording *recording = &capture->source.recording;
    capture->metadata.recording = recording;
    PL_TRY_ALLOC(capture->metadata.path = pl_arena_string(&recording->arena, path));
    PL_TRY(pl_stream_reader_open(&capture->reader, path));
    capture->valid_size = capture->reader.offset;
    return read_description(capture);
}

static struct pl_error *create(const char *path, bool follows, struct pl_source **source)
{
    struct capture_source *capture = calloc(1, sizeof *capture);
    PL_TRY_ALLOC(capture);
    capture->source = (struct pl_source){.read = read_batch, .decode = decode, .deinit = deinit};
    capture->is_growing = follows;
    struct pl_error *error = open_capture(capture, path);
    if (error)
        pl_source_destroy(&capture->source);
    else
        *source = &capture->source;
    return error;
}

struct pl_error *pl_capture_source_open(const char *path, struct pl_source **source)
{
    return create(path, false, source);
}

struct pl_error *pl_capture_source_follow(const char *path, struct pl_source **source)
{
    return create(path, true, source);
}
