/* The perf events that a capture's settings come to. */
#ifndef PL_AGENT_PLAN_H
#define PL_AGENT_PLAN_H

#include "agent/counters/counter.h"
#include "agent/features.h"
#include "agent/link.h"
#include "agent/spe/device.h"

enum pl_event_role {
    PL_EVENT_FOR_TRACKING, /* mappings, names, forks and exits; always the first */
    PL_EVENT_FOR_SWITCHES,
    PL_EVENT_FOR_SAMPLES,
    PL_EVENT_FOR_READING, /* leads the next event, and reads it whenever a core changes threads */
    PL_EVENT_FOR_COUNTING,
    PL_EVENT_FOR_OPERATIONS, /* Arm SPE */
};

struct pl_planned_event {
    enum pl_event_role role;
    const char *name;
    struct perf_event_attr attr;
    const struct pl_counter *counter; /* if set, its codes complete `attr` for each core */
    uint32_t source_kind;             /* enum pl_sampled_on */
    uint32_t woken_tid_offset;
    uint32_t counter_index; /* when counting */
};

struct pl_plan {
    const struct pl_settings *settings;
    struct pl_features features;
    PL_VECTOR(struct pl_planned_event) events;
    PL_VECTOR(const struct pl_counter *) counters; /* in the order that readings number them */
    struct pl_spe_event spe;
    uint32_t stack_pointer_register;
    uint64_t bytes_per_second; /* a guess at what one busy core puts into its ring */
};

/* Warns on `link` about what has to be left out. Deinit even after a failure. */
struct pl_error *pl_plan_init(struct pl_plan *plan, const struct pl_settings *settings,
                              struct pl_counter_list *counters, struct pl_link *link);
void pl_plan_deinit(struct pl_plan *plan);
/* Sends the descriptions of the events and counters. */
void pl_plan_describe(const struct pl_plan *plan, struct pl_link *link);

#endif
