/* A reader of one kind of recording. It hands out batches of undecoded events with their times,
 * and decodes each on demand once they are in order, so that ordering never copies a stack. */
#ifndef PL_SOURCE_SOURCE_H
#define PL_SOURCE_SOURCE_H

#include "base/buffer.h"
#include "source/recording.h"
#include "wire/event.h"

struct pl_raw_event {
    uint64_t time_ns; /* 0 puts it before all that is still waiting */
    const uint8_t *data;
    uint32_t size;
    uint32_t tag; /* the source's own, for its decoder */
};

/* Arrives zeroed, and is then the caller's. Its memory is kept until its last event is decoded. */
struct pl_batch {
    PL_VECTOR(struct pl_raw_event) events; /* in any order; ties keep this one */
    struct pl_buffer storage;              /* what the events point into, if it was allocated */
    struct pl_bytes mapped;                /* or the part of a mapped file that they point into */
    uint64_t ordered_until_ns; /* no later batch has an event before this; 0 promises nothing */
    bool is_last;
    bool is_waiting; /* it is empty, because the recorder has written nothing more yet */
};

void pl_batch_deinit(struct pl_batch *batch);

/* The first member of each kind of source. */
struct pl_source {
    /* Damage ends the stream with a warning in `recording`; it is no error. */
    struct pl_error *(*read)(struct pl_source *source, struct pl_batch *batch);
    /* Several samples may be decoded before the first is used; any other event is used at once. */
    void (*decode)(struct pl_source *source, const struct pl_raw_event *raw,
                   struct pl_event *event);
    /* Frees all but `recording` and the source's own allocation. */
    void (*deinit)(struct pl_source *source);
    struct pl_recording recording;
    struct pl_pool *pool;     /* null unless its user lends one, which must outlive it */
    struct pl_spe_trace *spe; /* null unless it has SPE data; pl_source_destroy frees it */
    uint64_t bytes_read;      /* for progress */
    uint64_t bytes_total;
    uint64_t zip_size;    /* if all those bytes came out of one; otherwise 0 */
    uint64_t events_read; /* counted by pl_source_read */
};

bool pl_is_recording(const char *path);
/* Recognises the kind of recording by its content. With `follows`, one that is still being
 * written gives waiting batches until it is closed, instead of ending where it stands. */
struct pl_error *pl_source_open(const char *path, bool follows, struct pl_source **source);
/* Accepts null. */
void pl_source_destroy(struct pl_source *source);

#endif
