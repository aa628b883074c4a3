/* Reads the shared memory of programs that use pathline_annotate.h. They can write anything into
 * it at any time, so every size is checked, and every position is reduced to the ring's size. */
#ifndef PL_AGENT_ANNOTATIONS_RINGS_H
#define PL_AGENT_ANNOTATIONS_RINGS_H

#include "agent/annotations/outlet.h"
#include "agent/annotations/sockets.h"
#include "base/map.h"
#include "base/vector.h"

struct pl_shared_ring {
    struct pathline_ring_ *shared;
    uint32_t bytes;
    int fd;
    uint64_t inode;
    struct pl_outlet outlet;
    struct pl_map outer_tids;
    uint32_t next_look_s; /* at whether its process lives */
};

/* Zeroed but for `records`, it is ready. */
struct pl_shared_rings {
    struct pl_records *records;
    PL_VECTOR(struct pl_shared_ring) list;
    struct pl_buffer messages;
    uint64_t start_ns;      /* earlier messages were meant for another capture */
    uint64_t dropped;       /* by programs whose ring was full */
    uint64_t broken;        /* rings that could not be read, or not all the time */
    uint32_t newer_version; /* of a ring that was refused for it, or 0 */
};

void pl_shared_rings_deinit(struct pl_shared_rings *rings);

/* Takes over `fd`, and tells the program to record. Sets `*is_taken` if another agent reads it. */
struct pl_error *pl_shared_rings_add(struct pl_shared_rings *rings, int fd, struct pl_outlet outlet,
                                     bool *is_taken);
/* Moves what has been written into the capture. Returns how soon to do that again. */
uint64_t pl_shared_rings_drain(struct pl_shared_rings *rings, bool is_end);

typedef struct pl_error *pl_ring_visitor(void *context, int fd, uint32_t pid);
/* Opens each ring of a running process, for the visitor to take over. */
struct pl_error *pl_find_rings(uint32_t pid, pl_ring_visitor *visit, void *context);

#endif
