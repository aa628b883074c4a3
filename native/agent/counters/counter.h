/* The things on a target that can be counted, and how to read each. */
#ifndef PL_AGENT_COUNTERS_COUNTER_H
#define PL_AGENT_COUNTERS_COUNTER_H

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
    const char *key;        /* the start of its line; "" for the first line */
    const char *less_key;   /* of a line whose number is taken off, or null */
    uint32_t column;        /* how many words after the key to pass over */
    uint32_t extra_columns; /* how many more to add to it */
    uint32_t decimals;      /* how many of them the reading keeps */
    uint32_t cpu;           /* or PL_NONE */
    uint64_t offset;        /* of a register */
    uint32_t width;         /* in bits */
    uint64_t highest;       /* what a delta counter wraps after; 0 if it never does */
};

struct pl_counter {
    struct pl_counter_entry entry;
    enum pl_counter_kind kind;
    bool only_in_kernel; /* it happens in kernel mode, so excluding that would leave nothing */
    bool is_unlisted;    /* it is known by name, but this target lacks it or it was spelled out */
    bool is_declared;    /* by the user */
    uint32_t interval_ms;
    PL_VECTOR(struct pl_event_code) codes;
    PL_VECTOR(struct pl_probe) probes;
};

/* Zeroed, it is empty. */
struct pl_counter_list {
    struct pl_arena arena;
    PL_VECTOR(struct pl_counter *) counters;
    bool has_builtins;
    const char *tracefs; /* where it is mounted; null until that is needed, "" if nowhere */
    int tracefs_fd;      /* keeps a private mount alive; 0 if there is none */
    bool failed;         /* memory ran out */
};

void pl_counter_list_deinit(struct pl_counter_list *list);

/* For those who discover counters. When memory runs out these set `failed`; then the first gives
 * "", the second null, and the others accept that. */
const char *pl_counter_text(struct pl_counter_list *list, const char *format, ...) PL_PRINTF(2, 3);
struct pl_counter *pl_counter_add(struct pl_counter_list *list, enum pl_counter_kind kind,
                                  struct pl_counter_entry entry);
void pl_counter_add_code(struct pl_counter_list *list, struct pl_counter *counter,
                         struct pl_event_code code);
void pl_counter_add_probe(struct pl_counter_list *list, struct pl_counter *counter,
                          struct pl_probe probe);
/* Adds a counter for the first number in a file of /sys, if it can be read. */
struct pl_counter *pl_counter_add_file(struct pl_counter_list *list, struct pl_counter_entry entry,
                                       const char *path);
/* Without regard to case; null if there is none. */
struct pl_counter *pl_counter_find(const struct pl_counter_list *list, const char *name);

#endif
