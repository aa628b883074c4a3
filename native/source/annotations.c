/* Cuts streams of annotations into messages, and carries their events to a batch. */
#include "source/annotations.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/text.h"
#include "source/annotation_messages.h"

enum {
    MOST_STREAMS = 1 << 16,
    MOST_HELD_BYTES = 128 << 20,
    KEPT_CAPACITY = 4096,
    GREETING_SIZE = sizeof PL_RING_GREETING - 1,
    STREAMLINE_GREETING_SIZE = GREETING_SIZE + 9, /* with the thread, the process and a flag */
};

enum state {
    STATE_GREETING,
    STATE_MESSAGES,
    STATE_LOST,
};

struct pl_annotation_stream {
    uint64_t key;
    enum state state;
    enum pl_dialect dialect;
    uint32_t pid;
    uint32_t tid;
    uint64_t last_ns;
    uint64_t bytes_to_skip;
    struct pl_buffer unfinished;
};

/* In a batch, its three texts and its data follow. */
struct carried {
    uint64_t time_ns;
    uint32_t size;
    uint32_t pid;
    uint32_t tid;
    uint8_t numbers[offsetof(struct pl_annotation_event, text)]; /* the start of the annotation */
};

struct feeding {
    struct pl_annotation_decoder *decoder;
    struct pl_annotation_stream *stream;
    const struct pl_annotation_piece *piece;
    uint64_t time_ns; /* for messages that have none */
    struct pl_message_scratch scratch;
};

static void feeding_deinit(struct feeding *feeding)
{
    pl_buffer_deinit(&feeding->scratch.text);
    pl_buffer_deinit(&feeding->scratch.data);
}

void pl_annotation_decoder_deinit(struct pl_annotation_decoder *decoder)
{
    for (size_t i = 0; i < decoder->streams.count; i++)
        pl_buffer_deinit(&decoder->streams.items[i].unfinished);
    pl_vector_deinit(&decoder->streams);
    pl_map_deinit(&decoder->streams_by_key);
    pl_buffer_deinit(&decoder->waiting);
}

struct pl_error *pl_annotation_decoder_add(struct pl_annotation_decoder *decoder,
                                           const struct pl_event *event)
{
    struct pl_buffer *waiting = &decoder->waiting;
    const struct pl_annotation_event *annotation = &event->annotation;
    struct carried carried = {event->time_ns, .pid = event->pid, .tid = event->tid};
    memcpy(carried.numbers, annotation, sizeof carried.numbers);
    size_t start = waiting->size;
    PL_TRY_ALLOC(pl_buffer_extend(waiting, sizeof carried));
    pl_buffer_put_string(waiting, annotation->text);
    pl_buffer_put_string(waiting, annotation->name);
    pl_buffer_put_string(waiting, annotation->unit);
    pl_buffer_put(waiting, annotation->data.data, annotation->data.size);
    PL_TRY_ALLOC(!waiting->failed);
    carried.size = (uint32_t)(waiting->size - start);
    memcpy(waiting->data + start, &carried, sizeof carried);
    return NULL;
}

void pl_annotation_decode(const struct pl_raw_event *raw, struct pl_event *event)
{
    struct carried carried;
    memcpy(&carried, raw->data, sizeof carried);
    struct pl_cursor rest = pl_cursor_at((struct pl_bytes){raw->data, raw->size}, sizeof carried);
    event->kind = PL_EVENT_ANNOTATION;
    event->source = event->cpu = PL_NONE;
    event->time_ns = carried.time_ns;
    event->pid = carried.pid;
    event->tid = carried.tid;
    memcpy(&event->annotation, carried.numbers, sizeof carried.numbers);
    event->annotation.text = pl_cursor_string(&rest);
    event->annotation.name = pl_cursor_string(&rest);
    event->annotation.unit = pl_cursor_string(&rest);
    event->annotation.data = pl_cursor_bytes(&rest, pl_cursor_left(&rest));
}

struct pl_error *pl_annotation_decoder_move(struct pl_annotation_decoder *decoder, uint32_t tag,
                                            struct pl_batch *batch)
{
    struct pl_buffer *storage = &batch->storage;
    if (!decoder->waiting.size)
        return NULL;
    uintptr_t old_place = (uintptr_t)storage->data;
    size_t old_size = storage->size;
    pl_buffer_put(storage, decoder->waiting.data, decoder->waiting.size);
    PL_TRY_ALLOC(!storage->failed);
    decoder->waiting.size = 0;
    for (size_t i = 0; i < batch->events.count; i++) {
        size_t offset = (uintptr_t)batch->events.items[i].data - old_place;
        if (offset < old_size)
            batch->events.items[i].data = storage->data + offset;
    }
    struct carried carried;
    for (size_t offset = old_size; offset < storage->size; offset += carried.size) {
        memcpy(&carried, storage->data + offset, sizeof carried);
        struct pl_raw_event raw = {carried.time_ns, storage->data + offset, carried.size, tag};
        PL_TRY_ALLOC(pl_vector_push(&batch->events, raw));
    }
    return NULL;
}

/* A map cannot forget, so its entries are checked against the streams. */
static struct pl_annotation_stream *find_stream(const struct pl_annotation_decoder *decoder,
                                                uint64_t key)
{
    uint32_t index = pl_map_get(&decoder->streams_by_key, key);
    return index < decoder->streams.count && decoder->streams.items[index].key == key
               ? &decoder->streams.items[index]
               : NULL;
}

/* Leaves `*stream` null when there are too many. */
static struct pl_error *get_stream(struct pl_annotation_decoder *decoder, uint64_t key,
                                   struct pl_annotation_stream **stream)
{
    *stream = find_stream(decoder, key);
    if (*stream || decoder->streams.count >= MOST_STREAMS)
        return NULL;
    PL_TRY_ALLOC(pl_vector_push(&decoder->streams, (struct pl_annotation_stream){.key = key}));
    size_t first = decoder->streams.count - 1;
    if (decoder->streams_by_key.count >= 2 * (size_t)MOST_STREAMS) {
        pl_map_clear(&decoder->streams_by_key);
        first = 0;
    }
    for (size_t i = first; i < decoder->streams.count; i++)
        PL_TRY_ALLOC(
            pl_map_put(&decoder->streams_by_key, decoder->streams.items[i].key, (uint32_t)i));
    *stream = pl_vector_last(&decoder->streams);
    return NULL;
}

static void close_stream(struct pl_annotation_decoder *decoder, uint64_t key)
{
    struct pl_annotation_stream *stream = find_stream(decoder, key);
    if (!stream)
        return;
    decoder->held_bytes -= stream->unfinished.size;
    pl_buffer_deinit(&stream->unfinished);
    *stream = decoder->streams.items[--decoder->streams.count];
    pl_map_probe(&decoder->streams_by_key, stream->key)->value =
        (uint32_t)(stream - decoder->streams.items);
}

void pl_annotation_decoder_close(struct pl_annotation_decoder *decoder, uint32_t stream)
{
    close_stream(decoder, stream);
}

static void take_greeting(struct feeding *feeding, struct pl_cursor *cursor)
{
    struct pl_annotation_stream *stream = feeding->stream;
    char line[GREETING_SIZE + 1] = "";
    if (pl_cursor_left(cursor) < GREETING_SIZE)
        return;
    memcpy(line, cursor->next, GREETING_SIZE);
    if (pl_equals(line, PL_RING_GREETING)) {
        pl_cursor_skip(cursor, GREETING_SIZE);
        stream->dialect = PL_DIALECT_RING;
        stream->state = STATE_MESSAGES;
    } else if (!pl_equals(line, "ANNOTATE 3\n") && !pl_equals(line, "ANNOTATE 4\n") &&
               !pl_equals(line, "ANNOTATE 5\n")) {
        feeding->decoder->foreign++;
        char digit = line[strlen("ANNOTATE ")];
        if (pl_starts_with(line, "ANNOTATE ") && digit > '5' && digit <= '9')
            feeding->decoder->newer_version = digit;
        stream->state = STATE_LOST;
    } else if (pl_cursor_left(cursor) >= STREAMLINE_GREETING_SIZE) {
        pl_cursor_skip(cursor, GREETING_SIZE);
        stream->tid = pl_cursor_u32(cursor);
        stream->pid = pl_cursor_u32(cursor);
        pl_cursor_skip(cursor, 1);
        stream->state = STATE_MESSAGES;
    }
}

/* The offset between the clocks drifts, which must not put a span's end before its start. */
static uint64_t capture_time(struct feeding *feeding, const struct pl_event *event)
{
    uint64_t time_ns = event->time_ns + (uint64_t)feeding->piece->clock_offset_ns;
    if (!event->time_ns || (int64_t)time_ns < 0)
        return 0;
    if (event->annotation.kind != PL_ANNOTATION_TEXT)
        return time_ns;
    uint64_t *last_ns = &feeding->stream->last_ns;
    if (time_ns >= *last_ns || *last_ns - time_ns > PL_NS_PER_MS)
        *last_ns = time_ns;
    return *last_ns;
}

static struct pl_error *take_message(struct feeding *feeding, struct pl_bytes message)
{
    const struct pl_annotation_stream *stream = feeding->stream;
    const struct pl_annotation_piece *piece = feeding->piece;
    struct pl_event event = {.time_ns = feeding->time_ns, .tid = stream->tid};
    pl_message_parse(stream->dialect, message, &feeding->scratch, &event);
    PL_TRY_ALLOC(!feeding->scratch.text.failed && !feeding->scratch.data.failed);
    feeding->decoder->damaged += event.kind == PL_EVENT_DAMAGED;
    if (event.kind != PL_EVENT_ANNOTATION)
        return NULL;
    event.time_ns = capture_time(feeding, &event);
    event.pid = piece->pid ? piece->pid : stream->pid;
    event.tid = piece->tid ? piece->tid : event.tid;
    return pl_annotation_decoder_add(feeding->decoder, &event);
}

/* Leaves the cursor at the start of an unfinished message. */
static struct pl_error *take_messages(struct feeding *feeding, struct pl_cursor *cursor)
{
    struct pl_annotation_decoder *decoder = feeding->decoder;
    struct pl_annotation_stream *stream = feeding->stream;
    while (stream->state == STATE_MESSAGES) {
        uint64_t skipped = PL_MIN(stream->bytes_to_skip, pl_cursor_left(cursor));
        pl_cursor_skip(cursor, skipped);
        stream->bytes_to_skip -= skipped;
        struct pl_bytes rest = {cursor->next, pl_cursor_left(cursor)};
        struct pl_message_extent extent = pl_message_measure(stream->dialect, rest);
        bool is_whole = extent.size && extent.size <= rest.size;
        if (extent.is_lost) {
            decoder->damaged++;
            stream->state = STATE_LOST;
        } else if (extent.size >
                       (extent.is_image ? PL_LONGEST_IMAGE_MESSAGE : PL_LONGEST_MESSAGE) ||
                   (!is_whole && extent.size && decoder->held_bytes > MOST_HELD_BYTES)) {
            decoder->oversized++;
            stream->bytes_to_skip = extent.size;
        } else if (is_whole) {
            PL_TRY(take_message(feeding, pl_cursor_bytes(cursor, extent.size)));
        } else {
            break;
        }
    }
    return NULL;
}

static struct pl_error *feed(struct feeding *feeding)
{
    struct pl_annotation_stream *stream = feeding->stream;
    struct pl_buffer *unfinished = &stream->unfinished;
    feeding->decoder->held_bytes -= unfinished->size;
    pl_buffer_put(unfinished, feeding->piece->bytes.data, feeding->piece->bytes.size);
    PL_TRY_ALLOC(!unfinished->failed);
    struct pl_cursor cursor = pl_cursor_of(pl_buffer_bytes(unfinished));
    if (stream->state == STATE_GREETING)
        take_greeting(feeding, &cursor);
    PL_TRY(take_messages(feeding, &cursor));
    size_t used = stream->state == STATE_LOST ? unfinished->size : pl_cursor_offset(&cursor);
    if (used) {
        pl_buffer_drop(unfinished, used);
        if (unfinished->capacity > KEPT_CAPACITY)
            pl_buffer_trim(unfinished);
    }
    feeding->decoder->held_bytes += unfinished->size;
    return NULL;
}

struct pl_error *pl_annotation_decoder_feed(struct pl_annotation_decoder *decoder,
                                            const struct pl_annotation_piece *piece)
{
    PL_CLEANUP(feeding_deinit) struct feeding feeding = {decoder, .piece = piece};
    PL_TRY(get_stream(decoder, piece->stream, &feeding.stream));
    decoder->oversized += !feeding.stream;
    return feeding.stream ? feed(&feeding) : NULL;
}

struct pl_error *pl_annotation_decoder_take_record(struct pl_annotation_decoder *decoder,
                                                   struct pl_bytes record)
{
    struct pl_cursor cursor = pl_cursor_at(record, offsetof(struct pl_annotation_record, stream));
    struct pl_annotation_piece piece = {.stream = pl_cursor_u32(&cursor)};
    uint32_t count = pl_cursor_u32(&cursor);
    piece.pid = pl_cursor_u32(&cursor);
    piece.tid = pl_cursor_u32(&cursor);
    piece.clock_offset_ns = (int64_t)pl_cursor_u64(&cursor);
    piece.bytes = pl_cursor_bytes(&cursor, count);
    decoder->damaged += cursor.failed;
    if (piece.bytes.size)
        return pl_annotation_decoder_feed(decoder, &piece);
    close_stream(decoder, piece.stream);
    return NULL;
}

struct pl_error *pl_annotation_decoder_feed_driver(struct pl_annotation_decoder *decoder,
                                                   uint32_t pid, uint32_t tid, uint64_t time_ns,
                                                   struct pl_bytes bytes)
{
    uint64_t key = pl_pair(1, tid);
    if (!bytes.size) {
        close_stream(decoder, key);
        return NULL;
    }
    struct pl_annotation_piece piece = {.pid = pid, .tid = tid, .bytes = bytes};
    PL_CLEANUP(feeding_deinit)
    struct feeding feeding = {decoder, .piece = &piece, .time_ns = time_ns};
    PL_TRY(get_stream(decoder, key, &feeding.stream));
    decoder->oversized += !feeding.stream;
    if (!feeding.stream)
        return NULL;
    if (feeding.stream->state == STATE_GREETING)
        feeding.stream->state = STATE_MESSAGES;
    feeding.stream->dialect = PL_DIALECT_DRIVER;
    return feed(&feeding);
}

struct pl_error *pl_annotation_decoder_finish(struct pl_annotation_decoder *decoder,
                                              struct pl_recording *recording)
{
    if (decoder->damaged)
        PL_TRY(pl_recording_warn(
            recording, "check whether the program overwrites its annotation library's memory",
            "%" PRIu64 " annotations make no sense, and were left out", decoder->damaged));
    if (decoder->oversized)
        PL_TRY(pl_recording_warn(recording, "keep texts under 128 KiB, and images under 16 MiB",
                                 "%" PRIu64 " annotations are too large, and were left out",
                                 decoder->oversized));
    char versions[64] = "";
    if (decoder->newer_version)
        snprintf(versions, sizeof versions, ": ANNOTATE %c, and this Pathline reads 3 to 5",
                 decoder->newer_version);
    if (decoder->foreign)
        PL_TRY(pl_recording_warn(
            recording,
            "use Streamline's annotation library from 5.23 to 9.7, or pathline_annotate.h",
            "%" PRIu64 " threads sent annotations in an unknown format, which were left out%s",
            decoder->foreign, versions));
    return NULL;
}
