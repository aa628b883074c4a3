/* The open perf events of a capture, and the rings that they write to. */
#ifndef PL_AGENT_SAMPLER_H
#define PL_AGENT_SAMPLER_H

#include "agent/plan.h"
#include "agent/ring.h"
#include "agent/spe/tracer.h"
#include "wire/perf_record.h"

struct pl_open_event {
    int fd;
    uint32_t event; /* index in the plan */
};

/* Tracking records have a ring of their own, so that a flood of samples never costs a mapping. */
struct pl_core {
    struct pl_ring tracking;
    struct pl_ring samples;
    PL_VECTOR(struct pl_open_event) events;
    uint32_t generation; /* grows when its events are opened anew, and so count from 0 again */
    uint64_t watched_ns; /* how long its tracking event had been on at the last check */
};

struct pl_sampler {
    struct pl_plan *plan;
    struct pl_link *link;
    struct pl_perf_decoder decoder; /* an event's `source` is its index in the plan */
    struct pl_core *cores;
    uint32_t core_count;
    struct pl_spe_tracer spe;
    cpu_set_t online;
    size_t ring_size;
    size_t descriptors;
    size_t descriptor_budget;
    PL_VECTOR(int) keepers; /* processes that hold descriptors beyond the budget */
};

/* Opens the rings. Deinit even after a failure. */
struct pl_error *pl_sampler_init(struct pl_sampler *sampler, struct pl_plan *plan,
                                 struct pl_link *link);
void pl_sampler_deinit(struct pl_sampler *sampler);

/* Opens the events that belong to cores: all of them in a system-wide capture. */
struct pl_error *pl_sampler_attach_cores(struct pl_sampler *sampler);
/* Follows a thread and those that it creates. PL_ERROR_NOT_FOUND if it has gone. */
struct pl_error *pl_sampler_attach_thread(struct pl_sampler *sampler, uint32_t tid);
void pl_sampler_enable(const struct pl_sampler *sampler);
void pl_sampler_disable(void);
/* Opens the events of cores that have come online, and returns those cores. */
cpu_set_t pl_sampler_follow_hotplug(struct pl_sampler *sampler);

struct pl_count {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

/* An event's count on one core, summed over the threads. False if it is not open there. */
bool pl_sampler_read(const struct pl_sampler *sampler, uint32_t cpu, uint32_t event,
                     struct pl_count *count);

#endif
