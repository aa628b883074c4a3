/* Pathline's agent speaks first, and gatord only when greeted. The agent passes over that greeting,
 * so the host always sends it, and the first bytes that come back tell the two apart. */
#include "target/daemon.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/process.h"
#include "target/adb.h"
#include "wire/address.h"

#define GATORD_ANSWER "GATOR "

enum {
    PATIENCE_SECONDS = 15,
    WAIT_MS = 250,
    LONGEST_ANSWER = 32,
};

/* Whether more bytes are needed to tell. */
static bool read_answer(struct pl_daemon_link *link, struct pl_connection *connection)
{
    const struct pl_buffer *inbox = &connection->inbox;
    char line[LONGEST_ANSWER + 1] = "";
    size_t size = PL_MIN(inbox->size, (size_t)LONGEST_ANSWER);
    if (size)
        memcpy(line, inbox->data, size);
    if (strncmp(line, GATORD_ANSWER, PL_MIN(size, strlen(GATORD_ANSWER))) != 0)
        return false;
    const char *end = strchr(line, '\n');
    if (!end)
        return size < LONGEST_ANSWER;
    link->is_gatord = true;
    link->protocol = (uint32_t)strtoul(line + strlen(GATORD_ANSWER), NULL, 10);
    connection->inbox_taken = (size_t)(end + 1 - line);
    return false;
}

/* Sets `*is_closed` if the other side hangs up without a word. */
static struct pl_error *greet(struct pl_daemon_link *link, struct pl_connection *connection,
                              bool *is_closed)
{
    pl_socket_send(connection->fd, PL_GATORD_GREETING, strlen(PL_GATORD_GREETING));
    uint64_t deadline_ns = pl_clock_monotonic_ns() + PATIENCE_SECONDS * PL_NS_PER_SECOND;
    link->is_gatord = *is_closed = false;
    while (read_answer(link, connection)) {
        enum pl_wait_result result =
            pl_connection_wait(connection, link->route->cancel_fd, WAIT_MS);
        if (result == PL_WAIT_OTHER)
            return pl_error_cancelled();
        if ((*is_closed = result == PL_WAIT_CLOSED))
            return NULL;
        if (result == PL_WAIT_QUIET && pl_clock_monotonic_ns() > deadline_ns)
            return pl_error_advise(
                pl_error_create(PL_ERROR_TARGET,
                                "what answers at %s is not pathline-agent or gatord: it is silent",
                                link->route->address),
                "check the address and the port");
    }
    return NULL;
}

static const char *serial_of(const struct pl_daemon_link *link)
{
    return link->route->address + strlen(PL_ADB_SCHEME);
}

static struct pl_error *connect_and_greet(struct pl_daemon_link *link,
                                          struct pl_connection *connection, bool *is_closed)
{
    char forwarded[sizeof "127.0.0.1:65535"];
    snprintf(forwarded, sizeof forwarded, "127.0.0.1:%hu", link->forwarded_port);
    struct pl_route route = *link->route;
    if (link->forwarded_port)
        route.address = forwarded;
    PL_TRY(pl_connection_init(connection, &route));
    return greet(link, connection, is_closed);
}

/* adb accepts a connection whether or not anything listens on the device, and then closes it. */
static struct pl_error *connect_through_adb(struct pl_daemon_link *link,
                                            struct pl_connection *connection)
{
    static const char *const sockets[] = {"localabstract:streamline-data", "tcp:8080"};
    for (size_t i = 0; i < PL_COUNT_OF(sockets); i++) {
        bool is_closed;
        PL_TRY(pl_adb_forward(serial_of(link), sockets[i], link->route->cancel_fd,
                              &link->forwarded_port));
        PL_TRY(connect_and_greet(link, connection, &is_closed));
        if (!is_closed)
            return NULL;
        pl_connection_deinit(connection);
        pl_daemon_link_deinit(link);
    }
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "no daemon answers on %s", link->route->address),
        "start gatord on the device, with `-p uds` or on its usual port");
}

struct pl_error *pl_daemon_connect(struct pl_daemon_link *link, const struct pl_route *route,
                                   struct pl_connection *connection)
{
    link->route = route;
    if (!pl_is_daemon_address(route->address))
        return pl_connection_init(connection, route);
    *connection = (struct pl_connection){.fd = -1, .errors_fd = -1};
    if (pl_starts_with(route->address, PL_ADB_SCHEME) && !link->forwarded_port)
        return connect_through_adb(link, connection);
    bool is_closed;
    PL_TRY(connect_and_greet(link, connection, &is_closed));
    if (!is_closed)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "%s closed the connection at once", route->address),
        "check that pathline-agent or gatord is running behind that port");
}

void pl_daemon_link_deinit(struct pl_daemon_link *link)
{
    if (link->forwarded_port)
        pl_adb_remove_forward(serial_of(link), link->forwarded_port);
    link->forwarded_port = 0;
}
