/* The messages between a task and its worker: a 32-bit kind, a 32-bit size, and the body. Both
 * sides come from one build, which the request's version field makes sure of. */
#ifndef PL_TASK_MESSAGE_H
#define PL_TASK_MESSAGE_H

#include "base/buffer.h"
#include "base/cursor.h"

enum pl_message_kind {
    PL_MESSAGE_REQUEST, /* version, whether it ends by itself, subjects to avoid, the request */
    PL_MESSAGE_EVENT,
    PL_MESSAGE_REPLY,
    PL_MESSAGE_DONE,
    PL_MESSAGE_ERROR, /* code, cause, remedy; or nothing, for lack of memory */
    PL_MESSAGE_BLAME, /* the subject that the crashing thread was reading */
    PL_MESSAGE_RESTART,
    PL_MESSAGE_STALL, /* the subject that holds the worker up; the worker then ends */
};

enum {
    PL_MESSAGE_MAX_SIZE = 1 << 28
};

/* Safe in a signal handler. */
bool pl_message_send(int fd, enum pl_message_kind kind, struct pl_bytes body);
/* Waits for a whole message and puts it in place of `body`; false when the other side has gone. */
bool pl_message_receive(int fd, enum pl_message_kind *kind, struct pl_buffer *body);

#endif
