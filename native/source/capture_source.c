/* Reads a .plc in two passes: first its description, because files arrive after the samples that
 * need them, and then its records. In a growing capture the first pass keeps ahead of the second.
 */
#include "source/capture_source.h"

#include "source/annotations.h"
#include "source/capture_damage.h"
#include "source/capture_metadata.h"
#include "source/spe/capture.h"
#include "source/unpack_ahead.h"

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
    struct pl_unpack_ahead ahead;
    struct pl_annotation_decoder annotations;
    struct pl_capture_damage damage;
    uint64_t valid_size;   /* of the stream, as far as the first pass got */
    uint64_t started_size; /* up to its start; nothing can be read without all of that */
    bool is_growing;
    bool has_begun;
};

static struct pl_error *end_at_damage(struct capture_source *capture, uint64_t offset)
{
    capture->valid_size = offset;
    capture->is_growing = false;
    return pl_capture_damage_give_up(&capture->damage, offset);
}

/* The first pass only finds its way round damage; the second names it. `unchecked` is the chunk
 * before, if it was only stepped over, or else 0: its size may be what led astray. */
static bool go_round_damage(struct capture_source *capture, enum pl_chunk_state state,
                            uint64_t unchecked)
{
    struct pl_stream_reader *reader = &capture->reader;
    uint64_t offset = reader->offset;
    if (state == PL_CHUNK_PARTIAL && (capture->is_growing || offset == reader->size))
        return false;
    capture->is_growing = false;
    struct pl_chunk chunk;
    reader->offset = unchecked ? unchecked : offset;
    if (unchecked && pl_stream_reader_peek(reader, &chunk) == PL_CHUNK_WHOLE)
        pl_stream_reader_load(reader, &chunk);
    bool has_more = pl_stream_reader_resume(reader);
    if (has_more || state == PL_CHUNK_DAMAGED)
        capture->valid_size = offset + 1;
    return has_more && capture->started_size;
}

/* Takes the first pass as far as the stream goes. */
static struct pl_error *read_notes(struct capture_source *capture)
{
    struct pl_stream_reader *reader = &capture->reader;
    reader->offset = capture->valid_size;
    for (uint64_t unchecked = 0;;) {
        uint64_t offset = capture->valid_size = reader->offset;
        struct pl_chunk chunk;
        enum pl_chunk_state state = pl_stream_reader_peek(reader, &chunk);
        if (state == PL_CHUNK_WHOLE && chunk.kind == PL_CHUNK_RECORDS) {
            PL_TRY(pl_unpack_ahead_note(&capture->ahead, offset, &chunk));
            unchecked = offset;
            reader->offset += chunk.size;
            continue;
        }
        if (state == PL_CHUNK_WHOLE)
            state = pl_stream_reader_load(reader, &chunk);
        if (state != PL_CHUNK_WHOLE && !go_round_damage(capture, state, unchecked))
            return reader->bytes.failed ? pl_error_no_memory() : NULL;
        unchecked = 0;
        if (state != PL_CHUNK_WHOLE)
            continue;
        struct pl_error *error = pl_capture_metadata_take(&capture->metadata, &chunk);
        if (error && pl_error_code(error) != PL_ERROR_FORMAT)
            return error;
        if (!pl_succeeded(error))
            return end_at_damage(capture, offset);
        if (chunk.kind == PL_CHUNK_STARTED)
            capture->started_size = reader->offset;
    }
}

static struct pl_error *read_description(struct capture_source *capture)
{
    struct pl_recording *recording = &capture->source.recording;
    capture->is_growing = capture->is_growing && pl_stream_reader_refresh(&capture->reader);
    capture->source.bytes_total = capture->reader.size;
    uint64_t second_pass_offset = capture->reader.offset;
    PL_TRY(read_notes(capture));
    capture->reader.offset = second_pass_offset;
    capture->is_growing &= !capture->metadata.has_end;
    if (!capture->metadata.is_settled && (!capture->is_growing || recording->start_ns))
        PL_TRY(pl_capture_metadata_settle(&capture->metadata));
    return NULL;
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
            capture->damage.has_dropped_annotations |= capture->damage.has_lost_records;
            if (!capture->damage.has_lost_records)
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

/* Goes through the next chunk, or the damage in its place. Sets `*has_records` if it gave any. */
static struct pl_error *read_chunk(struct capture_source *capture, struct pl_batch *batch,
                                   bool *has_records)
{
    struct pl_stream_reader *reader = &capture->reader;
    uint64_t offset = capture->source.bytes_read = reader->offset;
    struct pl_chunk chunk;
    bool has_header = pl_stream_reader_peek(reader, &chunk) == PL_CHUNK_WHOLE;
    bool is_unpacked =
        has_header && !pl_capture_damage_hides(&capture->damage, &chunk) &&
        pl_unpack_ahead_take(&capture->ahead, capture->source.pool, reader, &batch->storage);
    if (is_unpacked) {
        reader->offset += chunk.size;
    } else if (!has_header || pl_stream_reader_load(reader, &chunk) != PL_CHUNK_WHOLE) {
        bool goes_on = false;
        if (capture->started_size && offset >= capture->started_size)
            PL_TRY(pl_capture_damage_pass(&capture->damage, &goes_on));
        PL_TRY_ALLOC(!reader->bytes.failed);
        return goes_on ? NULL : end_at_damage(capture, offset);
    }
    if (chunk.kind != PL_CHUNK_RECORDS || pl_capture_damage_hides(&capture->damage, &chunk))
        return NULL;
    *has_records = true;
    bool is_whole = false;
    if (is_unpacked || pl_unpacker_take(&capture->unpacker, &chunk, &batch->storage))
        PL_TRY(list_records(capture, batch, &is_whole));
    PL_TRY_ALLOC(!batch->storage.failed);
    return is_whole ? pl_capture_damage_note_batch(&capture->damage, batch)
                    : end_at_damage(capture, offset);
}

static struct pl_error *finish(struct capture_source *capture)
{
    struct pl_recording *recording = &capture->source.recording;
    PL_TRY(pl_capture_damage_finish(&capture->damage));
    if (!capture->metadata.has_end && !capture->damage.has_given_up) {
        recording->is_incomplete = true;
        PL_TRY(pl_recording_warn(
            recording, "its last moments, and images that had not arrived, are missing",
            "the capture is incomplete: it was cut off, or is still being recorded"));
    }
    return pl_annotation_decoder_finish(&capture->annotations, recording);
}

static struct pl_error *read_batch(struct pl_source *source, struct pl_batch *batch)
{
    struct capture_source *capture = (struct capture_source *)source;
    if (capture->is_growing)
        PL_TRY(read_description(capture));
    if (!capture->has_begun && capture->metadata.is_settled) {
        capture->has_begun = true;
        return list_kernel_mappings(capture, batch);
    }
    for (bool has_records = false; !has_records;) {
        bool is_at_end = capture->reader.offset >= capture->valid_size;
        batch->is_waiting = capture->is_growing && (!capture->has_begun || is_at_end);
        if (batch->is_waiting)
            return NULL;
        batch->is_last = is_at_end;
        if (batch->is_last)
            return finish(capture);
        PL_TRY(read_chunk(capture, batch, &has_records));
    }
    return NULL;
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
    pl_unpack_ahead_deinit(&capture->ahead);
    pl_stream_reader_deinit(&capture->reader);
    pl_capture_metadata_deinit(&capture->metadata);
    pl_annotation_decoder_deinit(&capture->annotations);
    pl_unpacker_deinit(&capture->unpacker);
}

static struct pl_error *open_capture(struct capture_source *capture, const char *path)
{
    struct pl_recording *recording = &capture->source.recording;
    capture->metadata.recording = capture->damage.recording = recording;
    capture->damage.reader = &capture->reader;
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
