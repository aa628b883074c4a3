/* What each thread of a worker is reading, so that a crash or a stall can be blamed on a file.
 * worker.h has the function that sets it. */
#ifndef PL_TASK_BLAME_H
#define PL_TASK_BLAME_H

#include "base/compiler.h"

enum {
    PL_BLAME_SLOTS = 256,
    PL_STALL_LOOK_MS = 250,
};

/* That of the calling thread, or null. Safe in a signal handler. */
const char *pl_blamed_subject(void);

/* Looks are counted rather than time, so a process that was suspended has not stalled. */
struct pl_stall_watch {
    unsigned patience_seconds; /* 0 for no end */
    uint64_t looks;
    uint64_t active_look; /* the last that saw any progress */
    uint64_t disk_reads;
    unsigned turns[PL_BLAME_SLOTS];
    uint64_t turned_look[PL_BLAME_SLOTS];
};

void pl_stall_watch_init(struct pl_stall_watch *watch);
/* To be called every PL_STALL_LOOK_MS. Gives the subject that has stalled the process, or null. */
const char *pl_stall_watch_look(struct pl_stall_watch *watch);

#endif
