/* The open SPE events of a capture. It moves their bytes into the capture without decoding them. */
#ifndef PL_AGENT_SPE_TRACER_H
#define PL_AGENT_SPE_TRACER_H

#include "agent/plan.h"
#include "agent/processes.h"
#include "agent/spe/aux_ring.h"

struct pl_traced_core {
    struct pl_aux_ring ring;
    bool ring_is_traced; /* its event is the core's own, not a stand-in on the agent */
    PL_VECTOR(int) thread_fds;
};

/* Zeroed, it traces nothing, and every function but the first accepts that. */
struct pl_spe_tracer {
    const struct pl_plan *plan;
    uint32_t event; /* index in the plan */
    struct pl_traced_core *cores;
    uint32_t core_count;
    uint64_t next_flush_ns;
    uint64_t dropped_bytes; /* because the host was slow */
    struct pl_buffer scratch;
};

/* Opens the plan's event number `event` on a core, for a thread or, with -1, for all. Cores without
 * SPE are passed over. Adds to `*descriptors`. */
struct pl_error *pl_spe_tracer_open(struct pl_spe_tracer *tracer, const struct pl_plan *plan,
                                    uint32_t event, int tid, uint32_t cpu, bool starts_now,
                                    size_t *descriptors);
void pl_spe_tracer_deinit(struct pl_spe_tracer *tracer);

/* After all of the agent's events have been enabled. */
void pl_spe_tracer_disable_stand_ins(const struct pl_spe_tracer *tracer);
/* Becomes readable when a core's ring is half full; -1 if it has none. */
int pl_spe_tracer_fd(const struct pl_spe_tracer *tracer, uint32_t cpu);

/* While `is_running`, it also has the hardware hand its bytes over a few times a second. */
struct pl_error *pl_spe_tracer_drain(struct pl_spe_tracer *tracer,
                                     struct pl_live_processes *processes, bool is_running);

#endif
