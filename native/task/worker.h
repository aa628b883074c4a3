/* The child's side of a task. The functions that send may be called from any thread, and do
 * nothing when `worker` is null, so that the same code can run without a caller. */
#ifndef PL_TASK_WORKER_H
#define PL_TASK_WORKER_H

#include "base/error.h"
#include "pathline/task.h"

struct pl_worker;

typedef struct pl_error *pl_worker_function(struct pl_worker *worker, struct pl_bytes request);

/* Reads the request, serves it, and sends the outcome. Returns the process's exit status. */
int pl_worker_main(pl_worker_function *serve);

/* Null texts are sent as "". */
void pl_worker_send(struct pl_worker *worker, const struct pl_task_event *event);
void pl_worker_reply(struct pl_worker *worker, struct pl_bytes bytes);

enum pl_worker_order {
    PL_ORDER_NONE,
    PL_ORDER_STOP, /* also when the caller has gone */
    PL_ORDER_CANCEL,
};

/* For tasks that end by themselves: the descriptor becomes readable when there is an order. */
int pl_worker_order_fd(const struct pl_worker *worker);
/* The strongest order so far. Does not wait. After the caller has gone, the descriptor stays
 * readable. */
enum pl_worker_order pl_worker_take_order(struct pl_worker *worker);

/* For tasks that survive crashes. From now on this thread reads `subject`, which is to blame if
 * the thread crashes or stalls; null for nothing. Returns the one before, to put back. */
const char *pl_worker_blame(const char *subject);

static inline void pl_worker_restore_blame(const char **before)
{
    pl_worker_blame(*before);
}

/* Blames `subject` to the end of the block. */
#define PL_BLAME(subject)                                                                          \
    PL_CLEANUP(pl_worker_restore_blame) const char *blamed_before_ = pl_worker_blame(subject);     \
    (void)blamed_before_

/* Brackets a wait that may be long and has a time limit of its own, such as a download. */
void pl_worker_excuse_stall(bool begins);

/* Whether `subject` crashed or stalled an earlier attempt. */
bool pl_worker_must_avoid(const struct pl_worker *worker, const char *subject);
/* Asks for a fresh attempt, because a file changed while it was read. Then return an error. */
void pl_worker_ask_restart(struct pl_worker *worker);

#endif
