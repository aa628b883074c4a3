/* The caller's side of a task: starts `pathline worker KIND` and listens to it. worker.h is the
 * other side. Each kind of task adds a function that encodes its request, and one that serves it.
 */
#ifndef PL_TASK_TASK_H
#define PL_TASK_TASK_H

#include "base/buffer.h"
#include "base/error.h"
#include "pathline/task.h"

struct pl_task_plan {
    const char *program; /* null looks on PATH */
    const char *kind;
    struct pl_bytes request;
    /* Whether the worker reads its own stop and cancel orders. Otherwise either one kills it. */
    bool ends_by_itself;
    /* Whether it shares the caller's standard streams and terminal. Otherwise it has none. */
    bool shares_terminal;
    /* Whether to start again, without the file, when the worker dies while it reads one. */
    bool survives_crashes;
    /* Whether to set its allocator up for that. Only for one that starts no programs. */
    bool needs_much_memory;
    /* A file of the worker's that is removed when it fails, is killed or starts again. */
    const char *draft;
};

struct pl_error *pl_task_start(const struct pl_task_plan *plan, struct pl_task **task);

/* All that the worker gave to pl_worker_reply. It is whole once the task has finished. */
struct pl_bytes pl_task_reply(const struct pl_task *task);

/* Runs a task to its end, ignoring its events, and appends its reply. */
struct pl_error *pl_task_run(const struct pl_task_plan *plan, struct pl_cancel *cancel,
                             struct pl_buffer *reply);

#endif
