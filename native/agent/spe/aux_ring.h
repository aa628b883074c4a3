/* The second ring of a perf event, which the hardware fills with a stream of bytes. */
#ifndef PL_AGENT_SPE_AUX_RING_H
#define PL_AGENT_SPE_AUX_RING_H

#include "agent/ring.h"

/* Zeroed, it is closed. */
struct pl_aux_ring {
    struct pl_ring records; /* the kernel's notes on the bytes; it has the event's descriptor */
    const uint8_t *bytes;
    size_t size;
    uint64_t head; /* how far bytes are read this time */
    uint64_t tail;
};

/* Maps both rings of the event, the second as large as it can up to `size`, a power of two. Takes
 * `fd` over in any case. Returns 0 or an errno. */
int pl_aux_ring_open(struct pl_aux_ring *ring, int fd, uint32_t cpu, size_t size);
void pl_aux_ring_close(struct pl_aux_ring *ring);

/* Notes which bytes and records are there now. Only those are read. */
void pl_aux_ring_look(struct pl_aux_ring *ring);
/* The next bytes, at most `most`, with their place in the stream. They are valid until the next
 * call, which gives their room back. False when there are none. */
bool pl_aux_ring_next(struct pl_aux_ring *ring, size_t most, uint64_t *offset,
                      struct pl_bytes *bytes);

#endif
