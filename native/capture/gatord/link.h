/* Commands to a gatord, and its responses. */
#ifndef PL_CAPTURE_GATORD_LINK_H
#define PL_CAPTURE_GATORD_LINK_H

#include <stdatomic.h>

#include "capture/request.h"
#include "target/daemon.h"
#include "task/worker.h"

enum pl_gatord_command {
    PL_GATORD_REQUEST = 0,
    PL_GATORD_DELIVER = 1,
    PL_GATORD_START = 2,
    PL_GATORD_STOP = 3,
    PL_GATORD_DISCONNECT = 4,
    PL_GATORD_PING = 5,
    PL_GATORD_ASK_MODE = 7,
};

enum pl_gatord_response {
    PL_GATORD_XML = 1,
    PL_GATORD_DATA = 3,
    PL_GATORD_ACK = 4,
    PL_GATORD_NAK = 5,
    PL_GATORD_MODE = 6,
    PL_GATORD_ERROR = 255,
};

/* A connection to a gatord that has answered the greeting, in the worker that serves `request`. */
struct pl_gatord {
    struct pl_worker *worker;
    const struct pl_capture_request *request;
    struct pl_daemon_link *daemon;
    struct pl_connection *connection;
    atomic_uint *interrupts;
    bool has_answered; /* a command, on this connection */
};

struct pl_gatord_message {
    uint8_t type;            /* enum pl_gatord_response; 0 if no whole message has come */
    struct pl_bytes payload; /* valid until the next wait */
    struct pl_bytes frame;   /* the same with its length before it, as an .apc has it */
};

/* A failure shows when reading. */
void pl_gatord_send(struct pl_gatord *gatord, enum pl_gatord_command command,
                    struct pl_bytes payload);
/* Takes the next message out of the inbox. A fatal error or a refusal becomes an error in the
 * daemon's words. */
struct pl_error *pl_gatord_take(struct pl_gatord *gatord, struct pl_gatord_message *message);
struct pl_error *pl_gatord_broke_off(const struct pl_gatord *gatord);

/* These wait for the reply. As the first on a connection, they try again for a few seconds while
 * the daemon is busy, which it also is just after any session. */

/* Appends the document `type`. */
struct pl_error *pl_gatord_fetch(struct pl_gatord *gatord, const char *type,
                                 struct pl_buffer *document);
struct pl_error *pl_gatord_deliver(struct pl_gatord *gatord, struct pl_bytes document);
struct pl_error *pl_gatord_ask_mode(struct pl_gatord *gatord, struct pl_buffer *document);

/* Says goodbye, and waits a little for the daemon to hang up. */
void pl_gatord_leave(struct pl_gatord *gatord);
struct pl_error *pl_gatord_reconnect(struct pl_gatord *gatord);

#endif
