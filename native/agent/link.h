/* The agent's end of its connection to the host, or to a .plc on the target. It never blocks:
 * what cannot be sent yet waits in memory, and those who send look at the backlog first. */
#ifndef PL_AGENT_LINK_H
#define PL_AGENT_LINK_H

#include <poll.h>

#include "wire/store.h"

struct pl_link {
    int in_fd; /* these two are negative when there is a store */
    int out_fd;
    struct pl_store *store;
    uint64_t flags;           /* enum pl_request_flag */
    struct pl_error *failure; /* why nothing more can be sent */
    struct pl_status status;  /* sent as the heartbeat */

    struct pl_buffer inbox;
    size_t inbox_taken;
    struct pl_buffer outbox;
    size_t outbox_sent;
    struct pl_buffer held; /* the one-shot buffer */
    bool is_holding;
    uint64_t heard_ns;
    uint64_t heartbeat_ns;
};

void pl_link_init(struct pl_link *link, int in_fd, int out_fd, struct pl_store *store);
void pl_link_deinit(struct pl_link *link);

void pl_link_send(struct pl_link *link, enum pl_chunk_kind kind, const void *message);
void pl_link_send_packed(struct pl_link *link, struct pl_packer *packer, enum pl_chunk_kind kind,
                         struct pl_bytes payload);
void pl_link_warn(struct pl_link *link, const char *remedy, const char *format, ...)
    PL_PRINTF(3, 4);
size_t pl_link_backlog(const struct pl_link *link);

/* Between these two, only heartbeats leave. */
struct pl_error *pl_link_hold(struct pl_link *link, size_t size);
void pl_link_release(struct pl_link *link);

/* Sends and receives what it can, with a heartbeat when one is due. Long work calls it often. */
void pl_link_tend(struct pl_link *link);
/* Tends the link and waits for it, or for one of `fds`. It uses the first two of those itself. */
enum {
    PL_LINK_POLL_COUNT = 2
};
void pl_link_wait(struct pl_link *link, struct pollfd *fds, size_t count, int timeout_ms);
/* The next chunk from the host, if one has come; valid until the link is tended again. */
bool pl_link_receive(struct pl_link *link, struct pl_chunk *chunk);
/* Sends the rest and waits until the host hangs up. */
void pl_link_close(struct pl_link *link);

#endif
