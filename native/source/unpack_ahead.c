/* The frames that are being unpacked. */
#include "source/unpack_ahead.h"

enum {
    /* Pathline's own are shorter. */
    LONGEST_FRAME = 24 << 20,
    FRAMES_FOR_EACH_THREAD = 2,
};

static void drop_chunks(struct pl_frame_ahead *frame)
{
    for (size_t i = 0; i < frame->chunks.count; i++)
        pl_buffer_deinit(&frame->chunks.items[i].payload);
    pl_vector_deinit(&frame->chunks);
}

static struct pl_frame_ahead *frame_at(struct pl_unpack_ahead *ahead, size_t number)
{
    return &ahead->frames[number % PL_MOST_FRAMES_AHEAD];
}

static void end_oldest(struct pl_unpack_ahead *ahead)
{
    struct pl_frame_ahead *frame = frame_at(ahead, ahead->ended++);
    pl_error_destroy(pl_pool_wait(ahead->pool, &frame->job));
    drop_chunks(frame);
}

void pl_unpack_ahead_deinit(struct pl_unpack_ahead *ahead)
{
    while (ahead->ended < ahead->begun)
        end_oldest(ahead);
    pl_vector_deinit(&ahead->frame_starts);
}

struct pl_error *pl_unpack_ahead_note(struct pl_unpack_ahead *ahead, uint64_t offset,
                                      const struct pl_chunk *chunk)
{
    bool starts_frame = (chunk->packing & ~PL_PACKING_FILTERED) == PL_PACKING_ZSTD;
    PL_TRY_ALLOC(!starts_frame || pl_vector_push(&ahead->frame_starts, offset));
    return NULL;
}

static bool unpack_chunks(struct pl_frame_ahead *frame)
{
    PL_CLEANUP(pl_unpacker_deinit) struct pl_unpacker unpacker = {0};
    struct pl_stream_reader *reader = &frame->reader;
    for (size_t size = 0; reader->offset < reader->size;) {
        struct pl_unpacked_chunk unpacked = {.offset = reader->offset};
        struct pl_chunk chunk;
        if (pl_stream_reader_peek(reader, &chunk) != PL_CHUNK_WHOLE)
            return false;
        if (chunk.kind != PL_CHUNK_RECORDS) {
            reader->offset += chunk.size;
            continue;
        }
        if (size + chunk.unpacked_size > LONGEST_FRAME ||
            pl_stream_reader_load(reader, &chunk) != PL_CHUNK_WHOLE ||
            !pl_vector_push(&frame->chunks, unpacked) ||
            !pl_unpacker_take(&unpacker, &chunk, &pl_vector_last(&frame->chunks)->payload))
            return false;
        size += pl_vector_last(&frame->chunks)->payload.capacity + sizeof unpacked;
    }
    return true;
}

static struct pl_error *unpack_frame(void *context, size_t unused)
{
    (void)unused;
    struct pl_frame_ahead *frame = context;
    if (!unpack_chunks(frame))
        drop_chunks(frame);
    pl_buffer_deinit(&frame->reader.bytes);
    return NULL;
}

/* Only frames that the reader has not come to, and whose end is known. */
static void begin_frames(struct pl_unpack_ahead *ahead, const struct pl_stream_reader *reader)
{
    size_t most =
        PL_MIN(FRAMES_FOR_EACH_THREAD * pl_pool_size(ahead->pool), (unsigned)PL_MOST_FRAMES_AHEAD);
    for (; ahead->begun - ahead->ended < most && ahead->next_start + 1 < ahead->frame_starts.count;
         ahead->next_start++) {
        const uint64_t *start = &ahead->frame_starts.items[ahead->next_start];
        if (*start < reader->offset)
            continue;
        struct pl_frame_ahead *frame = frame_at(ahead, ahead->begun++);
        *frame = (struct pl_frame_ahead){
            .reader = {reader->path, reader->fd, .size = start[1], .offset = *start},
            .start = *start};
        pl_pool_add(ahead->pool, &frame->job, unpack_frame, frame, 1);
    }
}

/* Rather than wait for the oldest frame, this thread does the newest. */
static void await_oldest(struct pl_unpack_ahead *ahead)
{
    struct pl_job_group *job = &frame_at(ahead, ahead->ended)->job;
    if (!pl_pool_is_done(ahead->pool, job))
        pl_pool_help(ahead->pool, &frame_at(ahead, ahead->begun - 1)->job);
    pl_error_destroy(pl_pool_wait(ahead->pool, job));
}

bool pl_unpack_ahead_take(struct pl_unpack_ahead *ahead, struct pl_pool *pool,
                          const struct pl_stream_reader *reader, struct pl_buffer *payload)
{
    ahead->pool = pool;
    if (!pool || pl_pool_size(pool) == 1)
        return false;
    while (ahead->ended < ahead->begun &&
           frame_at(ahead, ahead->ended)->reader.size <= reader->offset)
        end_oldest(ahead);
    begin_frames(ahead, reader);
    struct pl_frame_ahead *frame = frame_at(ahead, ahead->ended);
    if (ahead->ended == ahead->begun || frame->start > reader->offset)
        return false;
    await_oldest(ahead);
    while (frame->taken < frame->chunks.count &&
           frame->chunks.items[frame->taken].offset < reader->offset)
        frame->taken++;
    struct pl_unpacked_chunk *chunk =
        frame->taken < frame->chunks.count ? &frame->chunks.items[frame->taken] : NULL;
    if (!chunk || chunk->offset != reader->offset)
        return false;
    *payload = chunk->payload;
    chunk->payload = (struct pl_buffer){0};
    frame->taken++;
    return true;
}
