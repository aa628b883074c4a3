/* Gathers a capture's records, and sends them as compressed chunks. */
#ifndef PL_AGENT_RECORDS_H
#define PL_AGENT_RECORDS_H

#include "agent/link.h"
#include "wire/event.h"

/* Zeroed but for `link`, it is ready. */
struct pl_records {
    struct pl_link *link;
    struct pl_packer packer;
    struct pl_buffer pending;
    uint64_t ordered_until_ns; /* nothing earlier will be added */
};

void pl_records_deinit(struct pl_records *records);

/* Room for one record; null when memory has run out, which fails the link. */
uint8_t *pl_records_add(struct pl_records *records, size_t size);
/* Writes an event as the kernel would: a mapping, a thread's name, a fork, an exit or a loss. Its
 * `source` is the index of an event in the plan. */
void pl_records_put(struct pl_records *records, const struct pl_event *event);
/* From a PL_EVENT_COUNTER. */
void pl_records_put_reading(struct pl_records *records, const struct pl_event *event);
void pl_records_flush(struct pl_records *records);

/* Whether the host is so far behind that samples and readings must be dropped. Records that others
 * depend on are dropped only much later. */
bool pl_records_must_drop(const struct pl_records *records, bool is_vital);

#endif
