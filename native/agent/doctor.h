/* Checks what stands in the way of profiling this target. */
#ifndef PL_AGENT_DOCTOR_H
#define PL_AGENT_DOCTOR_H

#include "agent/counters/counter.h"
#include "agent/link.h"

/* Sends a finding for each thing that it looks at. */
struct pl_error *pl_examine_target(struct pl_link *link, struct pl_counter_list *counters);

#endif
