/* The things on a target that can be counted, and how to read each. */
#ifndef PL_AGENT_COUNTERS_COUNTER_H
#define PL_AGENT_COUNTERS_COUNTER_H

#include "agent/features.h"
#include "agent/system.h"
#include "base/memory.h"
#include "base/vector.h"
#include "wire/payload.h"

enum pl_counter_kind {
    PL_KIND_CORE,     /* a perf event of the cores' PMUs */
    PL_KIND_KERNEL,   /* a software event or a tracepoint */
    PL_KIND_UNCORE,   /* a perf event of system IP, which belongs to no thread */
    PL_KIND_FILE,     /* a number in a file */
    PL_KIND_REGISTER, /* a number in mapped memory */
    PL_KIND_DRM,      /* the busy time of a GPU's engine, summed over its clients */
};

/* What a perf event is on some of the cores. Each cluster can have a PMU of its own. */
struct pl_event_code {
    uint32_t type;
    uint32_t best_precision;
    uint64_t config[3];
    cpu_set_t cpus;
};

/* One number to poll. */
struct pl_probe {
    const char *path;
    const char *key;      /* the start of its line; "" for the first line */
    const char *less_key; /* of a line whose number is taken off, or null */
    uint32_t column;      /* how many words after the key to pass over */
    uint32_t cpu;         /* or PL_NONE */
    uint64_t offset;      /* of a register */
    uint32_t width;       /* in bits */
    uint64_t wrap_mask;   /* a delta counter's highest value; 0 if it never wraps */
    double multiplier;    /* keeps the decimals of a number; 0 is 1 */
};

struct pl_counter {
    struct pl_counter_entry entry;
    enum pl_counter_kind kind;
    bool only_in_kernel; /* it happens in kernel mode, so excluding that would leave nothing */
    bool is_unlisted;    /* it has a name, but this target may not have it */
    uint32_t interval_ms;
    PL_VECTOR(struct pl_event_code) codes;
    PL_VECTOR(struct pl_probe) probes;
};

struct pl_counter_list {
    struct pl_arena arena;
    PL_VECTOR(struct pl_counter *) counters;
    const struct pl_features *features;
    int tracefs_fd;
    bool failed; /* memory ran out */
};

#endif
