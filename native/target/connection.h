/* The host's connection to an agent, however it was reached. */
#ifndef PL_TARGET_CONNECTION_H
#define PL_TARGET_CONNECTION_H

#include "base/text.h"
#include "wire/payload.h"

/* How to reach a target. Texts are "" when they are not given. */
struct pl_route {
    const char *address;         /* "", "local", "ssh://[USER@]HOST[:PORT]" or "HOST[:PORT]" */
    const char *agent;           /* its path on the target */
    struct pl_bytes ssh_options; /* list */
    bool uses_sudo;
    bool has_terminal;
    int cancel_fd; /* connecting gives up when this becomes readable; may be negative */
};

struct pl_connection {
    int fd;
    int pid;       /* of the agent or of ssh; 0 over TCP */
    int errors_fd; /* ssh's standard error, or negative */
    bool is_remote;
    struct pl_buffer inbox;
    size_t inbox_taken;
    struct pl_buffer errors; /* the end of what came from `errors_fd` */
};

static inline bool pl_is_local_address(const char *address)
{
    return !address || !*address || pl_equals(address, "local");
}

/* The agent's greeting is the first chunk to come. Deinit even after a failure. */
struct pl_error *pl_connection_init(struct pl_connection *connection, const struct pl_route *route);
/* Hangs up, and waits a little for the child process before it kills it. */
void pl_connection_deinit(struct pl_connection *connection);

/* A failure shows when reading. */
void pl_connection_send(struct pl_connection *connection, enum pl_chunk_kind kind,
                        const void *message);

enum pl_wait_result {
    PL_WAIT_DATA,
    PL_WAIT_QUIET,
    PL_WAIT_OTHER, /* `other_fd` is readable */
    PL_WAIT_CLOSED,
};

/* Waits for more bytes, and adds them to the inbox. */
enum pl_wait_result pl_connection_wait(struct pl_connection *connection, int other_fd,
                                       int timeout_ms);
/* The next chunk in the inbox, valid until the next wait. */
enum pl_chunk_state pl_connection_take(struct pl_connection *connection, struct pl_chunk *chunk);
/* The last line that ssh or the target's shell complained with, or "". */
const char *pl_connection_complaint(struct pl_connection *connection);

#endif
