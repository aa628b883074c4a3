/* Both directions carry a type of 8 bits, a length of 32 and a payload. */
#include "capture/gatord/link.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/process.h"
#include "gator/frames.h"
#include "gator/xml.h"

#define BUSY_WORDS "already in progress"

enum {
    LONGEST_COMMAND = 1 << 20,
    LONGEST_COMPLAINT = 2000,
    WAIT_MS = 250,
    REPLY_SECONDS = 60, /* a slow board takes long over its 3 MB of events */
    BUSY_SECONDS = 3,
    FAREWELL_MS = 1000,
};

void pl_gatord_send(struct pl_gatord *gatord, enum pl_gatord_command command,
                    struct pl_bytes payload)
{
    PL_AUTO_BUFFER struct pl_buffer message = {0};
    pl_buffer_put_u8(&message, (uint8_t)command);
    pl_buffer_put_u32(&message, (uint32_t)payload.size);
    pl_buffer_put(&message, payload.data, payload.size);
    if (message.failed)
        pl_socket_hang_up(gatord->connection->fd);
    else
        pl_socket_send(gatord->connection->fd, message.data, message.size);
}

static struct pl_error *complaint_of(const struct pl_gatord_message *message)
{
    char words[LONGEST_COMPLAINT + 1];
    size_t length = 0;
    for (size_t i = 0; i < message->payload.size && length < LONGEST_COMPLAINT; i++) {
        uint8_t byte = message->payload.data[i];
        if (byte && !isspace(byte))
            words[length++] = (char)byte;
        else if (length && words[length - 1] != ' ')
            words[length++] = ' ';
    }
    while (length && strchr(" .", words[length - 1]))
        length--;
    words[length] = '\0';
    const char *verb = message->type == PL_GATORD_NAK ? "refuses" : "says";
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "gatord %s: %s", verb, length ? words : "(no reason)"),
        "%s",
        strstr(words, BUSY_WORDS)
            ? "gatord serves one host at a time: end the other capture, or restart gatord"
            : "gatord's own output on the target may say more");
}

struct pl_error *pl_gatord_take(struct pl_gatord *gatord, struct pl_gatord_message *message)
{
    struct pl_connection *connection = gatord->connection;
    struct pl_cursor inbox =
        pl_cursor_at(pl_buffer_bytes(&connection->inbox), connection->inbox_taken);
    uint8_t type = pl_cursor_u8(&inbox);
    const uint8_t *frame = inbox.next;
    uint32_t size = pl_cursor_u32(&inbox);
    *message = (struct pl_gatord_message){0};
    if (inbox.failed)
        return NULL;
    if (!type || size > (type == PL_GATORD_DATA ? (uint32_t)PL_GATOR_MAX_FRAME : PL_XML_MAX_SIZE))
        return pl_error_advise(pl_error_create(PL_ERROR_TARGET, "gatord's data arrived damaged"),
                               "check the link, and that nothing else writes to it");
    struct pl_bytes payload = pl_cursor_bytes(&inbox, size);
    if (inbox.failed)
        return NULL;
    connection->inbox_taken = pl_cursor_offset(&inbox);
    *message = (struct pl_gatord_message){type, payload, {frame, sizeof size + size}};
    return type == PL_GATORD_ERROR || type == PL_GATORD_NAK ? complaint_of(message) : NULL;
}

struct pl_error *pl_gatord_broke_off(const struct pl_gatord *gatord)
{
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "gatord at %s broke off", gatord->request->route.address),
        "see gatord's own output on the target, and check the link");
}

static struct pl_error *await_reply(struct pl_gatord *gatord, enum pl_gatord_response expected,
                                    struct pl_gatord_message *message)
{
    uint64_t deadline_ns = pl_clock_monotonic_ns() + REPLY_SECONDS * PL_NS_PER_SECOND;
    unsigned interrupts = atomic_load(gatord->interrupts);
    for (;;) {
        PL_TRY(pl_gatord_take(gatord, message));
        if (message->type == expected)
            return NULL;
        if (pl_clock_monotonic_ns() > deadline_ns)
            return pl_error_advise(pl_error_create(PL_ERROR_TARGET,
                                                   "gatord has not replied for %d seconds",
                                                   REPLY_SECONDS),
                                   "check whether the target hangs, and check the link");
        if (message->type)
            continue;
        enum pl_wait_result result =
            pl_connection_wait(gatord->connection, gatord->daemon->route->cancel_fd, WAIT_MS);
        if (result == PL_WAIT_CLOSED)
            return pl_gatord_broke_off(gatord);
        if (result == PL_WAIT_OTHER || atomic_load(gatord->interrupts) != interrupts)
            return pl_error_cancelled();
    }
}

static struct pl_error *exchange(struct pl_gatord *gatord, enum pl_gatord_command command,
                                 struct pl_bytes payload, enum pl_gatord_response expected,
                                 struct pl_buffer *reply)
{
    if (payload.size > LONGEST_COMMAND)
        return pl_error_create(PL_ERROR_LIMIT, "the settings are longer than gatord accepts");
    uint64_t deadline_ns = pl_clock_monotonic_ns() + BUSY_SECONDS * PL_NS_PER_SECOND;
    struct pl_gatord_message message;
    for (;;) {
        pl_gatord_send(gatord, command, payload);
        struct pl_error *error = await_reply(gatord, expected, &message);
        if (!error)
            break;
        if (gatord->has_answered || !strstr(pl_error_message(error), BUSY_WORDS) ||
            pl_clock_monotonic_ns() > deadline_ns)
            return error;
        pl_error_destroy(error);
        pl_wait_readable(gatord->daemon->route->cancel_fd, WAIT_MS);
        PL_TRY(pl_gatord_reconnect(gatord));
    }
    gatord->has_answered = true;
    if (reply)
        pl_buffer_put(reply, message.payload.data, message.payload.size);
    PL_TRY_ALLOC(!reply || !reply->failed);
    return NULL;
}

struct pl_error *pl_gatord_fetch(struct pl_gatord *gatord, const char *type,
                                 struct pl_buffer *document)
{
    PL_AUTO_BUFFER struct pl_buffer request = {0};
    pl_buffer_print(&request, PL_XML_DECLARATION "<request type=\"%s\"/>", type);
    PL_TRY_ALLOC(!request.failed);
    return exchange(gatord, PL_GATORD_REQUEST, pl_buffer_bytes(&request), PL_GATORD_XML, document);
}

struct pl_error *pl_gatord_deliver(struct pl_gatord *gatord, struct pl_bytes document)
{
    return exchange(gatord, PL_GATORD_DELIVER, document, PL_GATORD_ACK, NULL);
}

struct pl_error *pl_gatord_ask_mode(struct pl_gatord *gatord, struct pl_buffer *document)
{
    return exchange(gatord, PL_GATORD_ASK_MODE, (struct pl_bytes){0}, PL_GATORD_MODE, document);
}

void pl_gatord_leave(struct pl_gatord *gatord)
{
    pl_gatord_send(gatord, PL_GATORD_DISCONNECT, (struct pl_bytes){0});
    pl_wait_readable(gatord->connection->fd, FAREWELL_MS);
}

struct pl_error *pl_gatord_reconnect(struct pl_gatord *gatord)
{
    pl_connection_deinit(gatord->connection);
    gatord->has_answered = false;
    PL_TRY(pl_daemon_connect(gatord->daemon, gatord->daemon->route, gatord->connection));
    return gatord->daemon->is_gatord ? NULL : pl_gatord_broke_off(gatord);
}
