/* Stores whom the samples of a wake-up tracepoint woke. */
#ifndef PL_ANALYSIS_WAKEUPS_H
#define PL_ANALYSIS_WAKEUPS_H

#include "analysis/tracker.h"
#include "report/writer.h"

/* Start from a zeroed one with `tracker` and `writer` set. */
struct pl_wakeups {
    const struct pl_tracker *tracker;
    struct pl_writer *writer;
    struct pl_map tids_by_global_tid; /* empty unless the recorder was in a PID namespace */
};

void pl_wakeups_deinit(struct pl_wakeups *wakeups);

/* `row` is the sample's own. A wake-up of a thread that the report lacks is left out. */
struct pl_error *pl_wakeups_add(struct pl_wakeups *wakeups, const struct pl_event *event,
                                uint32_t woken_tid_offset,
                                const uint64_t row[PL_STREAM_COLUMN_COUNT]);

#endif
