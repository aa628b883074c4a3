/* Puts one stream of annotations into the capture, as the bytes that the program sent. */
#ifndef PL_AGENT_ANNOTATIONS_OUTLET_H
#define PL_AGENT_ANNOTATIONS_OUTLET_H

#include "agent/records.h"

struct pl_outlet {
    uint32_t stream;
    uint32_t pid;
    uint32_t tid; /* 0 leaves it to the stream */
};

/* Empty bytes close the stream. */
void pl_outlet_put(struct pl_records *records, struct pl_outlet outlet, int64_t clock_offset_ns,
                   struct pl_bytes bytes);

/* The number that the agent knows a thread by, when the program has its own in a container. */
uint32_t pl_outer_tid(uint32_t pid, uint32_t inner_tid);

#endif
