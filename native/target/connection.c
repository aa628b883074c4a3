/* Starts an agent on this machine, and carries chunks to and from any agent. */
#include "target/connection.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "target/agents.h"
#include "target/shell.h"
#include "target/tcp.h"

enum {
    READ_STEP = 256 << 10,
    ERRORS_KEPT = 4096,
    FAREWELL_MS = 3000,
};

static struct pl_error *start_local(struct pl_connection *connection, const struct pl_route *route)
{
    PL_AUTO_FREE char *bundled = NULL;
    if (!*route->agent)
        PL_TRY(pl_find_agent(pl_arch_host(), &bundled));
    int fds[2];
    PL_TRY(pl_socket_pair(fds));
    connection->fd = fds[0];
    PL_AUTO_CLOSE int child_fd = fds[1];
    struct pl_spawn spawn = {
        .arguments = (const char *[]){bundled ? bundled : route->agent, "serve-channel", NULL},
        .streams = {PL_SPAWN_INHERIT, PL_SPAWN_INHERIT, PL_SPAWN_INHERIT},
        .channel = child_fd,
    };
    return pl_process_spawn(&spawn, &connection->pid);
}

struct pl_error *pl_connection_init(struct pl_connection *connection, const struct pl_route *route)
{
    *connection = (struct pl_connection){.fd = -1, .errors_fd = -1};
    if (pl_is_local_address(route->address))
        return route->uses_sudo ? pl_connect_through_sudo(connection, route)
                                : start_local(connection, route);
    connection->is_remote = true;
    if (pl_starts_with(route->address, PL_SSH_SCHEME))
        return pl_connect_through_ssh(connection, route);
    if (strstr(route->address, "://"))
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "cannot reach %s: its kind "
                                               "of address is unknown",
                                               route->address),
                               "write a target as ssh://[USER@]HOST[:PORT], HOST[:PORT] or "
                               "adb://[SERIAL]");
    return pl_connect_through_tcp(connection, route);
}

static void read_errors(struct pl_connection *connection)
{
    char text[ERRORS_KEPT];
    size_t got = pl_socket_receive(connection->errors_fd, text, sizeof text);
    if (!got)
        pl_file_close(&connection->errors_fd);
    pl_buffer_put(&connection->errors, text, got);
    if (connection->errors.size > ERRORS_KEPT)
        pl_buffer_drop(&connection->errors, connection->errors.size - ERRORS_KEPT);
}

void pl_connection_deinit(struct pl_connection *connection)
{
    pl_file_close(&connection->fd);
    /* ssh ends, and closes its standard error, once the agent has. Over a dead link it cannot. */
    uint64_t deadline_ns = pl_clock_monotonic_ns() + FAREWELL_MS * PL_NS_PER_MS;
    while (connection->errors_fd >= 0 && pl_clock_monotonic_ns() < deadline_ns &&
           pl_wait_readable(connection->errors_fd, FAREWELL_MS))
        read_errors(connection);
    if (connection->errors_fd >= 0)
        pl_process_kill(connection->pid);
    if (connection->pid)
        pl_process_wait(connection->pid);
    pl_file_close(&connection->errors_fd);
    pl_buffer_deinit(&connection->inbox);
    pl_buffer_deinit(&connection->errors);
    connection->pid = 0;
}

void pl_connection_send(struct pl_connection *connection, enum pl_chunk_kind kind,
                        const void *message)
{
    PL_AUTO_BUFFER struct pl_buffer chunk = {0};
    pl_payload_put(kind, message, &chunk);
    if (chunk.failed)
        pl_socket_hang_up(connection->fd);
    else
        pl_socket_send(connection->fd, chunk.data, chunk.size);
}

enum pl_wait_result pl_connection_wait(struct pl_connection *connection, int other_fd,
                                       int timeout_ms)
{
    int fds[] = {other_fd, connection->errors_fd, connection->fd};
    int ready = pl_wait_for_any(fds, PL_COUNT_OF(fds), timeout_ms);
    if (ready < 0)
        return PL_WAIT_QUIET;
    if (ready == other_fd)
        return PL_WAIT_OTHER;
    if (ready == connection->errors_fd) {
        read_errors(connection);
        return PL_WAIT_QUIET;
    }
    struct pl_buffer *inbox = &connection->inbox;
    if (connection->inbox_taken)
        pl_buffer_drop(inbox, connection->inbox_taken);
    connection->inbox_taken = 0;
    uint8_t *place = pl_buffer_extend(inbox, READ_STEP);
    if (!place)
        return PL_WAIT_CLOSED;
    size_t got = pl_socket_receive(connection->fd, place, READ_STEP);
    inbox->size -= READ_STEP - got;
    return got ? PL_WAIT_DATA : PL_WAIT_CLOSED;
}

enum pl_chunk_state pl_connection_take(struct pl_connection *connection, struct pl_chunk *chunk)
{
    size_t left = connection->inbox.size - connection->inbox_taken;
    if (!left)
        return PL_CHUNK_PARTIAL;
    enum pl_chunk_state state = pl_chunk_parse(
        (struct pl_bytes){connection->inbox.data + connection->inbox_taken, left}, chunk);
    if (state == PL_CHUNK_WHOLE)
        connection->inbox_taken += chunk->size;
    return state;
}

const char *pl_connection_complaint(struct pl_connection *connection)
{
    const int last_words_ms = 200;
    for (int i = 0; i < ERRORS_KEPT && connection->errors_fd >= 0 &&
                    pl_wait_readable(connection->errors_fd, last_words_ms);
         i++)
        read_errors(connection);
    struct pl_buffer *errors = &connection->errors;
    while (errors->size && isspace(errors->data[errors->size - 1]))
        errors->size--;
    const char *text = pl_buffer_text(errors);
    const char *last_break = strrchr(text, '\n');
    return last_break ? last_break + 1 : text;
}
