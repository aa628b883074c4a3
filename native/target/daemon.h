/* Connects to a target by any kind of address, and learns which daemon answers. */
#ifndef PL_TARGET_DAEMON_H
#define PL_TARGET_DAEMON_H

#include "target/connection.h"

/* Zeroed, it has reached nothing. */
struct pl_daemon_link {
    const struct pl_route *route;
    uint16_t forwarded_port; /* by adb */
    bool is_gatord;
    uint32_t protocol; /* gatord's */
};

/* Whether a daemon listens there, so that it may be either. */
static inline bool pl_is_daemon_address(const char *address)
{
    return !pl_is_local_address(address) && !pl_starts_with(address, "ssh://");
}

/* As pl_connection_init; gatord's greeting is taken. Keeps `route`. To connect again, deinit the
 * connection and call it again. */
struct pl_error *pl_daemon_connect(struct pl_daemon_link *link, const struct pl_route *route,
                                   struct pl_connection *connection);
/* Undoes what adb was asked to do. */
void pl_daemon_link_deinit(struct pl_daemon_link *link);

#endif
