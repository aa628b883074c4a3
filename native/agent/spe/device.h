/* The arm_spe PMUs in sysfs, one for each kind of core that has the extension. */
#ifndef PL_AGENT_SPE_DEVICE_H
#define PL_AGENT_SPE_DEVICE_H

#include "agent/counters/counter.h"
#include "agent/features.h"
#include "agent/link.h"
#include "wire/spe_options.h"

/* What the SPE event is on each core. Zeroed, it is on none. */
struct pl_spe_event {
    PL_VECTOR(struct pl_event_code) codes;
    uint64_t interval; /* as the hardware will use it */
    uint64_t excluded_events;
};

bool pl_is_spe_pmu(const char *name);
/* Adds the counter "spe", if the target has it. */
void pl_discover_spe(struct pl_counter_list *list);

/* Encodes the options by what sysfs says, and warns on `link` if the interval is raised. The
 * caller frees `codes`, even after a failure. */
struct pl_error *pl_spe_event_encode(const struct pl_spe_options *options, struct pl_link *link,
                                     struct pl_spe_event *event);
/* Completes `attr` for a core, and opens it. Gives -1 with errno, which is ENODEV if the core has
 * no SPE. */
int pl_spe_event_open(const struct pl_spe_event *event, struct perf_event_attr attr, int tid,
                      uint32_t cpu);

/* Sends the doctor's finding. */
struct pl_error *pl_examine_spe(struct pl_link *link, const struct pl_features *features);

#endif
