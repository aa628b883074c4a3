/* Notices when a debugger holds a process that the capture is attached to. The kernel has no event
 * for that, so this looks at /proc; the analysis finds the exact edges in the context switches. */
#ifndef PL_AGENT_STOP_WATCH_H
#define PL_AGENT_STOP_WATCH_H

#include "agent/processes.h"

/* Zeroed but for the first two, it is ready. */
struct pl_stop_watch {
    const struct pl_ids *pids;
    struct pl_records *records;
    uint64_t next_ns; /* when the next look is due */
    struct pl_map held_pids;
    struct pl_ids threads;
    struct pl_buffer text;
};

void pl_stop_watch_deinit(struct pl_stop_watch *watch);

/* Records each process that is held, and each that no longer is. */
struct pl_error *pl_stop_watch_look(struct pl_stop_watch *watch);

#endif
