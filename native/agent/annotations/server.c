/* Decides whose annotations belong to the capture, and reads Streamline's streams.
 *
 * Whichever agent accepts a stream offers it to the others unless it wants it, and a ring is
 * offered to all. The first to claim one reads it. A system-wide capture waits a moment before it
 * claims, so that a capture of just that program comes first.
 */
#include "agent/annotations/server.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "agent/annotations/rings.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"

enum {
    MOST_EVENTS = 64,
    MOST_CONNECTIONS = 4096,
    READ_SIZE = 64 << 10,
    LAST_ROUNDS = 64, /* a program may never stop sending */
    COURTESY_MS = 300,
    RETRY_MS = 100,
    ECHO_MS = 1000,
    CLOCK_DRIFT_NS = 1000,
    GREETING_LINE_SIZE = sizeof "ANNOTATE 5\n" - 1,
};

struct connection {
    enum pl_socket_role role;
    struct pl_outlet outlet;
    bool has_spoken;
};

struct offer {
    struct pl_letter letter;
    uint32_t pid;
    uint64_t due_ns;
};

struct pl_annotation_server {
    struct pl_drain *drain;
    bool is_system_wide;
    int epoll_fd;
    uint32_t slot;
    int streamline_fds[2]; /* the listeners, in the order of STREAMLINE_ROLES */
    PL_VECTOR(struct connection) by_fd;
    size_t connection_count;
    PL_VECTOR(struct offer) waiting;
    struct pl_shared_rings rings;
    uint32_t stream_count;
    int64_t clock_offset_ns;
    uint64_t next_retry_ns;
    uint64_t next_drain_ns;
    bool has_company; /* another agent has been seen */
    bool is_paused;   /* streams have been turned away, and their programs wait for a cue */
    bool has_cut_streams;
    bool has_lost_claims;
    int failure; /* the errno of the agent's own socket */
    uint8_t bytes[READ_SIZE];
};

static const enum pl_socket_role STREAMLINE_ROLES[] = {PL_SOCKET_STREAM_LISTENER,
                                                       PL_SOCKET_PARENT_LISTENER};

/* Takes over `fd`. */
static bool watch(struct pl_annotation_server *server, int fd, struct connection connection)
{
    struct epoll_event event = {EPOLLIN, .data.fd = fd};
    if (fd < 0)
        return false;
    if (server->connection_count >= MOST_CONNECTIONS ||
        !pl_vector_resize(&server->by_fd, PL_MAX(server->by_fd.count, (size_t)fd + 1)) ||
        epoll_ctl(server->epoll_fd, EPOLL_CTL_ADD, fd, &event) != 0) {
        server->has_cut_streams |= connection.role == PL_SOCKET_STREAM;
        close(fd);
        return false;
    }
    server->by_fd.items[fd] = connection;
    server->connection_count++;
    return true;
}

static void forget(struct pl_annotation_server *server, int fd)
{
    /* Closing is not enough while another agent has the same socket. */
    epoll_ctl(server->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
    close(fd);
    server->by_fd.items[fd].role = PL_SOCKET_UNUSED;
    server->connection_count--;
}

static void forget_all(struct pl_annotation_server *server, enum pl_socket_role role)
{
    for (size_t fd = 0; fd < server->by_fd.count; fd++) {
        if (server->by_fd.items[fd].role == role)
            forget(server, (int)fd);
    }
}

void pl_annotation_server_destroy(struct pl_annotation_server *server)
{
    if (!server)
        return;
    /* Its own name goes last, so that whoever finds Streamline's names taken also finds this agent.
     */
    for (size_t fd = 0; fd < server->by_fd.count; fd++) {
        enum pl_socket_role role = server->by_fd.items[fd].role;
        if (role != PL_SOCKET_UNUSED && role != PL_SOCKET_OWN_LISTENER)
            close((int)fd);
    }
    forget_all(server, PL_SOCKET_OWN_LISTENER);
    for (size_t i = 0; i < server->waiting.count; i++)
        close(server->waiting.items[i].letter.fd);
    pl_shared_rings_deinit(&server->rings);
    pl_vector_deinit(&server->by_fd);
    pl_vector_deinit(&server->waiting);
    pl_file_close(&server->epoll_fd);
    free(server);
}

int pl_annotation_server_fd(const struct pl_annotation_server *server)
{
    return server ? server->epoll_fd : -1;
}

/* Streamline's library stamps with CLOCK_MONOTONIC_RAW, which drifts from the capture's clock. */
static void follow_clock(struct pl_annotation_server *server)
{
    for (uint64_t least_ns = UINT64_MAX, tries = 0; tries < 3; tries++) {
        struct timespec raw;
        uint64_t before_ns = pl_clock_monotonic_ns();
        clock_gettime(CLOCK_MONOTONIC_RAW, &raw);
        uint64_t spread_ns = pl_clock_monotonic_ns() - before_ns;
        int64_t offset_ns =
            (int64_t)(before_ns + spread_ns / 2 - (uint64_t)raw.tv_sec * PL_NS_PER_SECOND) -
            raw.tv_nsec;
        if (spread_ns < least_ns &&
            (uint64_t)llabs(offset_ns - server->clock_offset_ns) > CLOCK_DRIFT_NS + spread_ns)
            server->clock_offset_ns = offset_ns;
        least_ns = PL_MIN(least_ns, spread_ns);
    }
}

static struct pl_error *claim(struct pl_annotation_server *server, struct offer offer)
{
    struct pl_outlet outlet = {server->stream_count++, .pid = offer.pid};
    bool is_taken = false;
    if (offer.letter.role == PL_SOCKET_RING) {
        PL_TRY(pl_shared_rings_add(&server->rings, offer.letter.fd, outlet, &is_taken));
        server->next_drain_ns = 0;
    } else if ((is_taken = !pl_claim(offer.letter.fd))) {
        close(offer.letter.fd);
    } else {
        watch(server, offer.letter.fd, (struct connection){PL_SOCKET_STREAM, .outlet = outlet});
    }
    server->has_lost_claims |= is_taken && !server->is_system_wide;
    return NULL;
}

/* The kernel reports a fork before the child runs, so the news of it is waiting at the latest. */
static struct pl_error *check_followed(struct pl_annotation_server *server, uint32_t pid,
                                       bool *is_followed)
{
    const struct pl_map *followed = &server->drain->processes->by_pid;
    if (pl_map_get(followed, pid) == PL_NONE)
        PL_TRY(pl_drain_tracking(server->drain));
    *is_followed = pl_map_get(followed, pid) != PL_NONE;
    return NULL;
}

/* Takes over the letter's descriptor. With `is_first`, no other agent has been offered it. */
static struct pl_error *consider(struct pl_annotation_server *server, struct pl_letter letter,
                                 struct pl_peer program, bool is_first)
{
    PL_AUTO_CLOSE int owned = letter.fd;
    struct offer offer = {letter, program.pid,
                          pl_clock_monotonic_ns() + COURTESY_MS * PL_NS_PER_MS};
    bool is_wanted = program.pid && server->is_system_wide;
    if (program.pid && !server->is_system_wide)
        PL_TRY(check_followed(server, program.pid, &is_wanted));
    if (is_first && (!is_wanted || server->is_system_wide))
        server->has_company |= pl_letter_send(letter, server->slot, program.uid) > 0;
    if (!is_wanted)
        return NULL;
    if (server->is_system_wide && server->has_company && server->waiting.count < MOST_CONNECTIONS) {
        PL_TRY_ALLOC(pl_vector_push(&server->waiting, offer));
        owned = -1;
        return NULL;
    }
    owned = -1;
    return claim(server, offer);
}

static struct pl_error *claim_due(struct pl_annotation_server *server, uint64_t now_ns)
{
    while (server->waiting.count && server->waiting.items[0].due_ns <= now_ns) {
        struct offer offer = server->waiting.items[0];
        memmove(server->waiting.items, server->waiting.items + 1,
                --server->waiting.count * sizeof offer);
        PL_TRY(claim(server, offer));
    }
    return NULL;
}

static void take_listener(struct pl_annotation_server *server, size_t index, int fd)
{
    if (watch(server, fd, (struct connection){.role = STREAMLINE_ROLES[index]}))
        server->streamline_fds[index] = fd;
}

static void listen_as_streamline(struct pl_annotation_server *server)
{
    for (size_t i = 0; i < PL_COUNT_OF(STREAMLINE_ROLES); i++) {
        if (server->streamline_fds[i] < 0)
            take_listener(server, i, pl_socket_listen_as_streamline(STREAMLINE_ROLES[i]));
    }
}

/* A program whose streams were closed waits on its parent connection. When that closes, it connects
 * them again, and so they can reach an agent that wants them. */
static void cue_programs(struct pl_annotation_server *server)
{
    forget_all(server, PL_SOCKET_PARENT);
    server->has_company |=
        pl_letter_send((struct pl_letter){PL_SOCKET_HELLO, -1}, server->slot, 0) > 0;
}

/* With the listeners shared, the names do not lapse when this agent ends. */
static void welcome_agent(struct pl_annotation_server *server)
{
    server->has_company = true;
    for (size_t i = 0; i < PL_COUNT_OF(STREAMLINE_ROLES); i++) {
        struct pl_letter letter = {STREAMLINE_ROLES[i], server->streamline_fds[i]};
        if (letter.fd >= 0)
            pl_letter_send(letter, server->slot, geteuid());
    }
    forget_all(server, PL_SOCKET_PARENT);
}

static struct pl_error *read_mail(struct pl_annotation_server *server, int fd)
{
    struct pl_letter letter;
    if (!pl_letter_receive(fd, &letter))
        return NULL;
    struct pl_peer sender = pl_socket_peer(fd);
    forget(server, fd);
    if (letter.fd >= 0 && letter.role == PL_SOCKET_RING)
        return consider(server, letter, sender, false);
    if (letter.fd >= 0 && letter.role == PL_SOCKET_STREAM)
        return consider(server, letter, pl_socket_peer(letter.fd), false);
    if (letter.role == PL_SOCKET_HELLO)
        welcome_agent(server);
    for (size_t i = 0; i < PL_COUNT_OF(STREAMLINE_ROLES); i++) {
        if (letter.role == STREAMLINE_ROLES[i] && server->streamline_fds[i] < 0 &&
            pl_socket_is_streamline_listener(letter.fd, letter.role)) {
            take_listener(server, i, letter.fd);
            return NULL;
        }
    }
    pl_file_close(&letter.fd);
    return NULL;
}

static struct pl_error *accept_from(struct pl_annotation_server *server, int listener)
{
    enum pl_socket_role role = server->by_fd.items[listener].role;
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd < 0 && errno != EAGAIN && errno != ECONNABORTED && errno != EINTR) {
        /* Out of descriptors, it would stay readable and keep the agent busy. */
        server->failure = errno;
        epoll_ctl(server->epoll_fd, EPOLL_CTL_DEL, listener, NULL);
    }
    if (fd >= 0 && role == PL_SOCKET_STREAM_LISTENER)
        return consider(server, (struct pl_letter){PL_SOCKET_STREAM, fd}, pl_socket_peer(fd), true);
    watch(server, fd,
          (struct connection){.role = role == PL_SOCKET_OWN_LISTENER ? PL_SOCKET_MAIL
                                                                     : PL_SOCKET_PARENT});
    return NULL;
}

static void read_stream(struct pl_annotation_server *server, int fd)
{
    struct connection *stream = &server->by_fd.items[fd];
    struct pl_records *records = server->drain->records;
    ssize_t got = recv(fd, server->bytes, sizeof server->bytes, MSG_DONTWAIT);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    /* Not reading would block the program, and a stream with a hole cannot be decoded. */
    if (got > 0 && pl_records_must_drop(records, true)) {
        server->has_cut_streams = server->is_paused = true;
        got = 0;
    }
    struct pl_bytes bytes = {server->bytes, (size_t)PL_MAX(got, 0)};
    if (!stream->has_spoken) {
        struct pl_cursor greeting = pl_cursor_at(bytes, GREETING_LINE_SIZE);
        uint32_t tid = pl_cursor_u32(&greeting);
        if (pl_cursor_u32(&greeting) != stream->outlet.pid && !greeting.failed)
            stream->outlet.tid = pl_outer_tid(stream->outlet.pid, tid);
    }
    follow_clock(server);
    if (bytes.size || stream->has_spoken)
        pl_outlet_put(records, stream->outlet, server->clock_offset_ns, bytes);
    stream->has_spoken = true;
    if (!bytes.size)
        forget(server, fd);
}

static struct pl_error *serve(struct pl_annotation_server *server, bool *was_idle)
{
    struct epoll_event events[MOST_EVENTS];
    int count = epoll_wait(server->epoll_fd, events, MOST_EVENTS, 0);
    *was_idle = count <= 0;
    for (int i = 0; i < count; i++) {
        int fd = events[i].data.fd;
        enum pl_socket_role role = server->by_fd.items[fd].role;
        if (role == PL_SOCKET_STREAM)
            read_stream(server, fd);
        else if (role == PL_SOCKET_MAIL)
            PL_TRY(read_mail(server, fd));
        else if (role == PL_SOCKET_PARENT || role == PL_SOCKET_ECHO)
            forget(server, fd); /* it never speaks, so it has gone */
        else if (role != PL_SOCKET_UNUSED)
            PL_TRY(accept_from(server, fd));
    }
    return NULL;
}

static struct pl_error *take_found_ring(void *server, int fd, uint32_t pid)
{
    return consider(server, (struct pl_letter){PL_SOCKET_RING, fd}, (struct pl_peer){.pid = pid},
                    false);
}

/* Elsewhere there may be agents that this one cannot see, and so cannot give way to. */
static bool shares_sockets(uint32_t pid)
{
    char path[sizeof "/proc/4294967295/ns/net"];
    snprintf(path, sizeof path, "/proc/%u/ns/net", pid);
    return pl_path_info(path).inode == pl_path_info("/proc/self/ns/net").inode;
}

struct pl_error *pl_annotation_server_create(struct pl_drain *drain, bool is_system_wide,
                                             struct pl_annotation_server **result)
{
    struct pl_annotation_server *server = *result = calloc(1, sizeof *server);
    PL_TRY_ALLOC(server);
    server->drain = drain;
    server->is_system_wide = is_system_wide;
    server->rings.records = drain->records;
    server->rings.start_ns = pl_clock_monotonic_ns();
    server->streamline_fds[0] = server->streamline_fds[1] = -1;
    server->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (!watch(server, pl_socket_listen_as_agent(&server->slot),
               (struct connection){.role = PL_SOCKET_OWN_LISTENER}))
        server->failure = errno;
    listen_as_streamline(server);
    cue_programs(server);
    for (size_t i = 0; i < drain->processes->processes.count; i++) {
        uint32_t pid = drain->processes->processes.items[i].pid;
        if (!is_system_wide || shares_sockets(pid))
            PL_TRY(pl_find_rings(pid, take_found_ring, server));
    }
    return NULL;
}

struct pl_error *pl_annotation_server_step(struct pl_annotation_server *server, uint64_t *wake_ns)
{
    bool was_idle;
    PL_TRY(serve(server, &was_idle));
    uint64_t now_ns = pl_clock_monotonic_ns();
    PL_TRY(claim_due(server, now_ns));
    if (now_ns >= server->next_retry_ns) {
        server->next_retry_ns = now_ns + RETRY_MS * PL_NS_PER_MS;
        listen_as_streamline(server);
        if (server->is_paused && !pl_records_must_drop(server->drain->records, false)) {
            server->is_paused = false;
            cue_programs(server);
        }
    }
    if (server->rings.list.count && now_ns >= server->next_drain_ns)
        server->next_drain_ns = now_ns + pl_shared_rings_drain(&server->rings, false);
    if (server->rings.list.count)
        *wake_ns = PL_MIN(*wake_ns, server->next_drain_ns);
    return NULL;
}

static void warn(const struct pl_annotation_server *server)
{
    struct pl_link *link = server->drain->records->link;
    if (server->failure)
        pl_link_warn(link, "run fewer captures at once, or raise the limit of open files",
                     "annotations may be missing: the agent cannot take connections (%s)",
                     strerror(server->failure));
    else if (server->streamline_fds[0] < 0 && !server->has_company)
        pl_link_warn(link, "stop gatord on the target, or capture through it with --target",
                     "if the program uses Streamline's annotations, they are missing: another "
                     "program serves their socket");
    if (server->has_lost_claims)
        pl_link_warn(link, "stop the other capture first",
                     "annotations are missing: another capture of the same program takes them");
    if (server->rings.dropped)
        pl_link_warn(link, "annotate less often",
                     "the program dropped %" PRIu64
                     " annotations, because they came faster than they could be sent",
                     server->rings.dropped);
    if (server->has_cut_streams)
        pl_link_warn(link, "annotate less, or record into a --buffer",
                     "annotations are missing: more came than could be sent, and spans that were "
                     "open then are too long");
    if (server->rings.newer_version)
        pl_link_warn(link,
                     "upgrade Pathline, or build the program with this one's pathline_annotate.h",
                     "annotations are missing: a program writes annotation format %u, and this "
                     "Pathline reads up to %d",
                     server->rings.newer_version, PATHLINE_VERSION_);
    if (server->rings.broken)
        pl_link_warn(link, "check that the program does not overwrite memory",
                     "annotations are missing: the agent could not read a program's memory for "
                     "them, or not all the time");
}

static struct pl_error *serve_rest(struct pl_annotation_server *server)
{
    bool was_idle = false;
    for (size_t round = 0; round < LAST_ROUNDS && (!was_idle || server->waiting.count); round++) {
        PL_TRY(claim_due(server, UINT64_MAX));
        PL_TRY(serve(server, &was_idle));
    }
    return NULL;
}

static bool awaits_echo(const struct pl_annotation_server *server)
{
    for (size_t fd = 0; fd < server->by_fd.count; fd++) {
        if (server->by_fd.items[fd].role == PL_SOCKET_ECHO)
            return true;
    }
    return false;
}

/* Another agent may just have accepted the last stream of a program that has ended. */
static struct pl_error *await_other_agents(struct pl_annotation_server *server)
{
    for (uint32_t slot = 0; slot < PATHLINE_AGENTS_; slot++) {
        int fd = slot == server->slot ? -1 : pl_socket_connect_to_agent(slot);
        if (watch(server, fd, (struct connection){.role = PL_SOCKET_ECHO}))
            shutdown(fd, SHUT_WR);
    }
    uint64_t deadline_ns = pl_clock_monotonic_ns() + ECHO_MS * PL_NS_PER_MS;
    while (awaits_echo(server) && pl_clock_monotonic_ns() < deadline_ns) {
        bool was_idle;
        poll(&(struct pollfd){server->epoll_fd, POLLIN, 0}, 1, RETRY_MS);
        pl_link_tend(server->drain->records->link);
        PL_TRY(serve(server, &was_idle));
    }
    return serve_rest(server);
}

struct pl_error *pl_annotation_server_finish(struct pl_annotation_server *server)
{
    PL_TRY(serve_rest(server));
    if (server->has_company)
        PL_TRY(await_other_agents(server));
    pl_shared_rings_drain(&server->rings, true);
    pl_records_flush(server->drain->records);
    warn(server);
    return NULL;
}
