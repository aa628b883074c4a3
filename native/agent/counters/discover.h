/* Finds the counters that a target has. docs/counters.md lists them. */
#ifndef PL_AGENT_COUNTERS_DISCOVER_H
#define PL_AGENT_COUNTERS_DISCOVER_H

#include "agent/counters/counter.h"

struct pl_chosen_counters {
    struct pl_counter **items;
    size_t count;
    size_t capacity;
};

/* All but the tracepoints. A second call does nothing. */
struct pl_error *pl_discover_counters(struct pl_counter_list *list);
/* Adds to `chosen` what a name, a pattern or a PMU's terms stand for; at least one counter. */
struct pl_error *pl_choose_counters(struct pl_counter_list *list, const char *name,
                                    struct pl_chosen_counters *chosen);

/* The parts of the above. */
struct pl_error *pl_discover_perf_counters(struct pl_counter_list *list);
/* From "TERMS", for every kind of core, or "PMU/TERMS". */
struct pl_error *pl_add_spelled_out_counter(struct pl_counter_list *list, const char *name);
void pl_discover_os_counters(struct pl_counter_list *list);
void pl_discover_device_counters(struct pl_counter_list *list);
void pl_discover_drm_counters(struct pl_counter_list *list);

/* Adds those that match "SYSTEM:NAME", where both are patterns. Fails without tracefs. */
struct pl_error *pl_discover_tracepoints(struct pl_counter_list *list, const char *pattern);
/* Where a field lies in a tracepoint's raw data; 0 if it has none of that name. */
uint32_t pl_tracepoint_field_offset(struct pl_counter_list *list, const char *tracepoint,
                                    const char *field);

/* Adds those that a counter file declares. */
struct pl_error *pl_declare_counters(struct pl_counter_list *list, struct pl_bytes file);

#endif
