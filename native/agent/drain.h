/* Moves records from the kernel's rings into the capture. It always empties the rings: what the
 * host has no room for is dropped here, where it can be counted exactly. */
#ifndef PL_AGENT_DRAIN_H
#define PL_AGENT_DRAIN_H

#include "agent/kernel.h"
#include "agent/processes.h"
#include "agent/sampler.h"

struct pl_counting;

struct pl_waiting_record {
    uint64_t time_ns;
    size_t offset;
    size_t size;
};

/* Zeroed but for the pointers, it is ready. */
struct pl_drain {
    struct pl_sampler *sampler;
    struct pl_live_processes *processes;
    struct pl_kernel *kernel;
    struct pl_records *records;
    struct pl_counting *counting;
    struct pl_map *followed;          /* if set, gets the threads whose fork was seen */
    int64_t clock_offset_ns;          /* turns the kernel's times into CLOCK_MONOTONIC */
    uint64_t dropped;                 /* in all, because the host was slow */
    PL_VECTOR(uint64_t) untold_drops; /* for each event of the plan */
    struct pl_buffer scratch;
    struct pl_buffer tracking;
    PL_VECTOR(struct pl_waiting_record) tracking_order;
};

void pl_drain_deinit(struct pl_drain *drain);

struct pl_error *pl_drain_tracking(struct pl_drain *drain);
struct pl_error *pl_drain_all(struct pl_drain *drain);
/* Records the drops that have not been told yet. */
void pl_drain_tell_drops(struct pl_drain *drain);

#endif
