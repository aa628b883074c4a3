/* Part of pathline.h: work that runs in a child `pathline` process, so that nothing it reads can
 * harm the caller. The child ends when the caller does; a capture is then kept. */
#ifndef PATHLINE_TASK_H
#define PATHLINE_TASK_H

#include "common.h"

struct pl_task;

enum pl_task_event_kind {
    PL_TASK_QUIET = 0,    /* nothing happened within the timeout */
    PL_TASK_PROGRESS = 1, /* `text` is the stage and `detail` what it works on */
    PL_TASK_WARNING = 2,  /* `text` is the cause and `detail` the remedy */
    PL_TASK_OUTPUT = 3,   /* `text` is output of the profiled command */
    PL_TASK_READABLE = 4, /* the report can be opened, or shows more; lines come last */
    PL_TASK_FINISHED = 5, /* the task succeeded; every later poll says the same */
};

/* Owned by the task, and valid until its next poll. The texts are never null. */
struct pl_task_event {
    uint32_t size; /* of the fields that this library fills */
    uint32_t kind; /* enum pl_task_event_kind */
    const char *text;
    const char *detail;
    uint64_t done;       /* how far the whole task has come, out of `total`; an estimate */
    uint64_t total;      /* 0 when this event does not tell */
    uint64_t elapsed_ns; /* of a capture: its length, size, samples and losses so far */
    uint64_t bytes;
    uint64_t samples;
    uint64_t lost;
};

/* Waits up to `timeout_ms` for the task's next event. An error means that the task has failed or
 * was cancelled, and is over. One thread at a time may poll. */
PL_API struct pl_error *pl_task_poll(struct pl_task *task, uint32_t timeout_ms,
                                     const struct pl_task_event **event);

/* Ends a capture and keeps it; keep polling until it has finished. Any other task is cancelled.
 * Safe from any thread and from a signal handler. */
PL_API void pl_task_stop(struct pl_task *task);

/* Ends the task and discards what it wrote; the poll then fails with PL_ERROR_CANCELLED.
 * Safe from any thread and from a signal handler. */
PL_API void pl_task_cancel(struct pl_task *task);

/* Stops the task if it still runs, and waits for its process. Accepts null. */
PL_API void pl_task_destroy(struct pl_task *task);

#endif
