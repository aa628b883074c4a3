/* Puts a source's events in order of time. Each core's are in order already, but they arrive a
 * buffer at a time. */
#ifndef PL_ANALYSIS_ORDER_H
#define PL_ANALYSIS_ORDER_H

#include "source/source.h"

struct pl_held_batch {
    struct pl_batch batch;
    uint64_t newest_ns;
};

/* Start from a zeroed one with `source` set. */
struct pl_order {
    struct pl_source *source;
    PL_VECTOR(struct pl_raw_event) waiting;
    PL_VECTOR(struct pl_held_batch) batches;
    size_t handed_out;
    size_t held_bytes;
    size_t mapped_bytes;
    size_t ready; /* how many of those waiting may be handed out */
    uint64_t promised_ns;
    bool has_ended;
    bool is_waiting; /* for the recorder */
};

void pl_order_deinit(struct pl_order *order);

/* The next events in order, valid until the next call. None means the end, unless it
 * `is_waiting`. */
struct pl_error *pl_order_next(struct pl_order *order, const struct pl_raw_event **events,
                               size_t *count);

#endif
