/* Queues chunks for the host or the store, and takes the host's. */
#include "agent/link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "wire/address.h"

enum {
    HEARTBEAT_MS = 250,
    /* Longer than the host's patience with the agent: a host that is only slow costs samples, and
     * should not end the capture. */
    HOST_SILENCE_SECONDS = 60,
    READ_STEP = 16 << 10,
    LARGEST_INBOX = 4 << 20,
};

void pl_link_init(struct pl_link *link, int in_fd, int out_fd, struct pl_store *store)
{
    uint64_t now_ns = pl_clock_monotonic_ns();
    *link = (struct pl_link){in_fd, out_fd, store, .heard_ns = now_ns, .heartbeat_ns = now_ns};
    if (store)
        return;
    fcntl(in_fd, F_SETFL, fcntl(in_fd, F_GETFL) | O_NONBLOCK);
    fcntl(out_fd, F_SETFL, fcntl(out_fd, F_GETFL) | O_NONBLOCK);
}

void pl_link_deinit(struct pl_link *link)
{
    pl_error_destroy(link->failure);
    pl_buffer_deinit(&link->inbox);
    pl_buffer_deinit(&link->outbox);
    pl_buffer_deinit(&link->held);
}

static struct pl_buffer *queue_of(struct pl_link *link)
{
    return link->is_holding ? &link->held : &link->outbox;
}

void pl_link_send(struct pl_link *link, enum pl_chunk_kind kind, const void *message)
{
    pl_payload_put(kind, message, queue_of(link));
}

void pl_link_send_packed(struct pl_link *link, struct pl_packer *packer, enum pl_chunk_kind kind,
                         struct pl_bytes payload)
{
    pl_packer_put(packer, kind, payload, queue_of(link));
}

void pl_link_warn(struct pl_link *link, const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    pl_link_send(link, PL_CHUNK_WARNING, &(struct pl_notice){.text = text, .remedy = remedy});
}

size_t pl_link_backlog(const struct pl_link *link)
{
    return link->outbox.size - link->outbox_sent;
}

struct pl_error *pl_link_hold(struct pl_link *link, size_t size)
{
    if (!pl_buffer_extend(&link->held, size))
        return pl_error_advise(
            pl_error_create(PL_ERROR_NO_MEMORY, "the target has no memory for the one-shot buffer"),
            "choose a smaller --buffer");
    link->held.size = 0;
    link->is_holding = true;
    return NULL;
}

void pl_link_release(struct pl_link *link)
{
    if (!link->is_holding)
        return;
    link->is_holding = false;
    size_t backlog = pl_link_backlog(link);
    size_t held_size = link->held.size;
    if (backlog && pl_buffer_extend(&link->held, backlog)) {
        memmove(link->held.data + backlog, link->held.data, held_size);
        memcpy(link->held.data, link->outbox.data + link->outbox_sent, backlog);
    }
    pl_buffer_deinit(&link->outbox);
    link->outbox = link->held;
    link->outbox_sent = 0;
    link->held = (struct pl_buffer){0};
}

static void fail(struct pl_link *link, struct pl_error *error)
{
    if (link->failure)
        pl_error_destroy(error);
    else
        link->failure = error;
}

static void lose_host(struct pl_link *link)
{
    fail(link, pl_error_create(PL_ERROR_TARGET, "the host has gone"));
}

static void print_warning(const char *text, const char *remedy)
{
    fprintf(stderr, "pathline-agent: warning: %s\n%s%s%s", text, *remedy ? "  remedy: " : "",
            remedy, *remedy ? "\n" : "");
}

static struct pl_error *store_chunk(struct pl_store *store, const struct pl_chunk *chunk)
{
    struct pl_piece piece;
    struct pl_notice notice;
    if (chunk->kind == PL_CHUNK_PIECE && pl_payload_decode(PL_CHUNK_PIECE, chunk->payload, &piece))
        PL_TRY(pl_store_add_piece(store, &piece));
    struct pl_error *setback = pl_store_take_setback(store);
    if (setback)
        print_warning(pl_error_message(setback), pl_error_remedy(setback));
    pl_error_destroy(setback);
    if (chunk->kind == PL_CHUNK_WARNING &&
        pl_payload_decode(PL_CHUNK_WARNING, chunk->payload, &notice))
        print_warning(notice.text, notice.remedy);
    return chunk->kind < PL_CHUNK_FIRST_TRANSIENT ? pl_store_append(store, chunk->whole) : NULL;
}

static void send_some(struct pl_link *link)
{
    while (pl_link_backlog(link) && !link->failure) {
        struct pl_bytes rest = {link->outbox.data + link->outbox_sent, pl_link_backlog(link)};
        struct pl_chunk chunk;
        if (link->store && pl_chunk_parse(rest, &chunk) == PL_CHUNK_WHOLE) {
            fail(link, store_chunk(link->store, &chunk));
            link->outbox_sent += chunk.size;
            continue;
        }
        ssize_t written = TEMP_FAILURE_RETRY(write(link->out_fd, rest.data, rest.size));
        if (written < 0 && errno == EAGAIN)
            break;
        if (written < 0)
            lose_host(link);
        else
            link->outbox_sent += (size_t)written;
    }
    if (link->failure)
        link->outbox_sent = link->outbox.size;
    if (link->outbox_sent && link->outbox_sent >= pl_link_backlog(link)) {
        pl_buffer_drop(&link->outbox, link->outbox_sent);
        link->outbox_sent = 0;
    }
}

static void receive_some(struct pl_link *link, uint64_t now_ns)
{
    if (link->inbox_taken)
        pl_buffer_drop(&link->inbox, link->inbox_taken);
    link->inbox_taken = 0;
    uint8_t bytes[READ_STEP];
    ssize_t got = TEMP_FAILURE_RETRY(read(link->in_fd, bytes, sizeof bytes));
    if (got > 0) {
        pl_buffer_put(&link->inbox, bytes, (size_t)got);
        link->heard_ns = now_ns;
    }
    bool is_silent = (link->flags & PL_REQUEST_REMOTE) &&
                     now_ns - link->heard_ns > HOST_SILENCE_SECONDS * PL_NS_PER_SECOND;
    if (got == 0 || (got < 0 && errno != EAGAIN) || is_silent || link->inbox.size > LARGEST_INBOX)
        lose_host(link);
}

void pl_link_tend(struct pl_link *link)
{
    uint64_t now_ns = pl_clock_monotonic_ns();
    if (link->outbox.failed || link->held.failed || link->inbox.failed)
        fail(link, pl_error_no_memory());
    if (!link->store && now_ns - link->heartbeat_ns >= HEARTBEAT_MS * PL_NS_PER_MS) {
        link->heartbeat_ns = now_ns;
        link->status.unsent_bytes = pl_link_backlog(link) + link->held.size;
        pl_payload_put(PL_CHUNK_STATUS, &link->status, &link->outbox);
    }
    send_some(link);
    if (!link->store && !link->failure)
        receive_some(link, now_ns);
}

void pl_link_wait(struct pl_link *link, struct pollfd *fds, size_t count, int timeout_ms)
{
    bool had_backlog = pl_link_backlog(link);
    size_t unread = link->inbox.size - link->inbox_taken;
    pl_link_tend(link);
    fds[0] = (struct pollfd){link->in_fd, POLLIN, 0};
    fds[1] = (struct pollfd){pl_link_backlog(link) ? link->out_fd : -1, POLLOUT, 0};
    bool has_news = link->failure || link->inbox.size - link->inbox_taken > unread;
    if (has_news || (had_backlog && link->status.is_finishing && !pl_link_backlog(link)))
        timeout_ms = 0;
    poll(fds, count, PL_MIN(timeout_ms, HEARTBEAT_MS));
    if (fds[0].revents || fds[1].revents)
        pl_link_tend(link);
}

bool pl_link_receive(struct pl_link *link, struct pl_chunk *chunk)
{
    if (link->inbox_taken == link->inbox.size)
        return false;
    struct pl_bytes rest = {link->inbox.data + link->inbox_taken,
                            link->inbox.size - link->inbox_taken};
    size_t greeting_size = strlen(PL_GATORD_GREETING);
    if (memcmp(rest.data, PL_GATORD_GREETING, PL_MIN(rest.size, greeting_size)) == 0) {
        if (rest.size < greeting_size)
            return false;
        link->inbox_taken += greeting_size;
        rest = (struct pl_bytes){rest.data + greeting_size, rest.size - greeting_size};
    }
    enum pl_chunk_state state = pl_chunk_parse(rest, chunk);
    if (state == PL_CHUNK_DAMAGED)
        lose_host(link);
    if (state == PL_CHUNK_WHOLE)
        link->inbox_taken += chunk->size;
    return state == PL_CHUNK_WHOLE;
}

/* Closing first could lose the end: a socket that is closed with pings unread is reset. */
void pl_link_close(struct pl_link *link)
{
    pl_link_release(link);
    pl_link_tend(link);
    while (!link->store && !link->failure) {
        struct pollfd fds[PL_LINK_POLL_COUNT];
        link->inbox_taken = link->inbox.size;
        pl_link_wait(link, fds, PL_COUNT_OF(fds), HEARTBEAT_MS);
    }
}
