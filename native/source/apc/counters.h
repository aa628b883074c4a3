/* What the keys in an .apc's frames stand for, by its captured.xml and events.xml. */
#ifndef PL_SOURCE_APC_COUNTERS_H
#define PL_SOURCE_APC_COUNTERS_H

#include <regex.h>

#include "gator/catalogue.h"
#include "source/recording.h"

struct pl_apc_counter {
    struct pl_counter_description description;
    uint32_t key;
    uint32_t index;         /* among the recording's counters; PL_NONE until it has a value */
    uint64_t every;         /* if it is sampled on */
    const char *tracepoint; /* its name without the group; "" if it is none */
    const char *argument;   /* the tracepoint's field that holds the value, or "" */
    regex_t *pattern;       /* for ftrace's text; may be null */
    uint32_t steps;         /* in one unit of a number that the pattern finds */
    bool is_per_core;
    bool is_derived;  /* the capture has no values for it */
    bool is_optional; /* it is listed whether or not the target has it */
    bool has_values;
    bool is_read; /* with a group, so its own samples count for nothing */
};

/* Zeroed apart from `recording`, it is empty. */
struct pl_apc_counters {
    struct pl_recording *recording;
    PL_VECTOR(struct pl_apc_counter *) list;
    struct pl_map by_key;
    PL_VECTOR(struct pl_apc_counter *) with_patterns;
    struct pl_apc_counter *user_time; /* these two are derived from samples, if they were chosen */
    struct pl_apc_counter *kernel_time;
    bool is_listed; /* otherwise any key may turn up */
};

/* Either document may be null. */
struct pl_error *pl_apc_counters_read(struct pl_apc_counters *counters,
                                      const struct pl_xml *captured, const struct pl_xml *events);
void pl_apc_counters_deinit(struct pl_apc_counters *counters);

/* Null for a key that is not known. */
struct pl_apc_counter *pl_apc_counter_of(const struct pl_apc_counters *counters, uint32_t key);
/* For a capture that does not list it. `*result` becomes null if there are too many. */
struct pl_error *pl_apc_counters_invent(struct pl_apc_counters *counters, uint32_t key,
                                        const char *name, enum pl_counter_class counter_class,
                                        struct pl_apc_counter **result);
/* Gives it its index. */
struct pl_error *pl_apc_counters_enter(struct pl_apc_counters *counters,
                                       struct pl_apc_counter *counter);
/* At the end: names those that were chosen and have no values. */
struct pl_error *pl_apc_counters_warn(const struct pl_apc_counters *counters);

#endif
