/* Unpacking takes most of a capture's analysis, so the pool does it ahead of the reader, a zstd
 * frame at a time. A frame that gives any trouble is left to the reader, who names the cause. */
#ifndef PL_SOURCE_UNPACK_AHEAD_H
#define PL_SOURCE_UNPACK_AHEAD_H

#include "base/thread.h"
#include "base/vector.h"
#include "wire/store.h"

enum {
    PL_MOST_FRAMES_AHEAD = 8
};

struct pl_unpacked_chunk {
    uint64_t offset;
    struct pl_buffer payload;
};

struct pl_frame_ahead {
    struct pl_job_group job;
    struct pl_stream_reader reader; /* borrows the file, and ends where the frame does */
    uint64_t start;
    PL_VECTOR(struct pl_unpacked_chunk) chunks; /* all of its records, or none */
    size_t taken;
};

/* Zeroed, it is ready. */
struct pl_unpack_ahead {
    struct pl_pool *pool;
    PL_VECTOR(uint64_t) frame_starts;
    size_t next_start;
    struct pl_frame_ahead frames[PL_MOST_FRAMES_AHEAD]; /* a ring */
    size_t begun;
    size_t ended;
};

void pl_unpack_ahead_deinit(struct pl_unpack_ahead *ahead);

/* Takes note of each chunk of records, in order, from its header. */
struct pl_error *pl_unpack_ahead_note(struct pl_unpack_ahead *ahead, uint64_t offset,
                                      const struct pl_chunk *chunk);
/* Fills an empty `payload` with that of the chunk that `reader` is at, if it has been unpacked.
 * Without a pool, none is. */
bool pl_unpack_ahead_take(struct pl_unpack_ahead *ahead, struct pl_pool *pool,
                          const struct pl_stream_reader *reader, struct pl_buffer *payload);

#endif
