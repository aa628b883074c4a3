/* A kernel ring buffer of perf records on one core. It belongs to an event on the agent itself, so
 * it outlasts any profiled thread, and the core going offline. */
#ifndef PL_AGENT_RING_H
#define PL_AGENT_RING_H

#include "agent/features.h"
#include "base/buffer.h"

/* Zeroed, it is closed and has no records. */
struct pl_ring {
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    size_t size;
    int fd;
    int cpu;
    uint64_t head; /* how far records are read this time */
    uint64_t tail;
    bool was_full; /* then the kernel may know of a loss that it has not told yet */
};

/* `size` is a power of two. The descriptor becomes readable after each `wake_bytes`. Returns 0 or
 * an errno, which is EPERM when the limit on locked memory is in the way. */
int pl_ring_open(struct pl_ring *ring, const struct pl_features *features, int cpu, size_t size,
                 size_t wake_bytes);
/* A ring for any event on the agent itself; of one page if `size` is 0. */
int pl_ring_open_event(struct pl_ring *ring, const struct perf_event_attr *attr, int cpu,
                       size_t size);
void pl_ring_close(struct pl_ring *ring);
void pl_raise_locked_memory_limit(void);

/* Notes which records are there now. Only those are read. */
void pl_ring_look(struct pl_ring *ring);
/* The next record, valid until the next call. One that wraps around is put together in `scratch`.
 */
bool pl_ring_next(struct pl_ring *ring, struct pl_buffer *scratch, struct pl_bytes *record);

/* Makes the kernel write a record, and so also its count of those that it had no room for. */
void pl_ring_provoke(struct pl_ring *ring, const struct pl_features *features);
/* CLOCK_MONOTONIC less the kernel's own perf clock, for a kernel that cannot use the former. */
bool pl_measure_clock_offset(int64_t *offset_ns);

#endif
