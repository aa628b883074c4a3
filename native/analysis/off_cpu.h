/* Holds each off-CPU sample back until its thread runs again, which tells its weight. */
#ifndef PL_ANALYSIS_OFF_CPU_H
#define PL_ANALYSIS_OFF_CPU_H

#include "base/map.h"
#include "report/writer.h"

struct pl_wait {
    uint64_t row[PL_STREAM_COLUMN_COUNT];
    uint32_t source;
    bool is_over;
    bool is_dropped;
};

/* Start from a zeroed one with `writer` set. */
struct pl_off_cpu {
    struct pl_writer *writer;
    PL_VECTOR(struct pl_wait) waits; /* in order of their starts */
    size_t written;
    struct pl_map waits_by_thread;
    bool has_spilled;
    int spill_fd;
    uint64_t spilled;
    PL_VECTOR(struct pl_wait) stragglers; /* those that were not over when they were spilled */
};

void pl_off_cpu_deinit(struct pl_off_cpu *off_cpu);

struct pl_error *pl_off_cpu_begin(struct pl_off_cpu *off_cpu, uint32_t source,
                                  const uint64_t row[PL_STREAM_COLUMN_COUNT]);
/* The thread runs again, or has gone. */
struct pl_error *pl_off_cpu_end(struct pl_off_cpu *off_cpu, uint32_t thread, uint64_t time_ns);
/* Forgets the waits that a process is in, because a debugger holds it. */
struct pl_error *pl_off_cpu_drop(struct pl_off_cpu *off_cpu, struct pl_model *model, uint32_t pid);
/* Ends every wait. */
struct pl_error *pl_off_cpu_finish(struct pl_off_cpu *off_cpu, uint64_t time_ns);

#endif
