/* Sends a request to an agent, and writes what comes back to the capture. */
#include "capture/session.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "capture/gatord/serve.h"
#include "capture/image_cache.h"
#include "capture/request.h"
#include "target/askpass.h"
#include "wire/store.h"

enum {
    WAIT_MS = 250,
    PING_MS = 1000,
    SILENCE_SECONDS = 8, /* an agent speaks four times a second */
    SILENCE_BEFORE_START_SECONDS = 60,
    LONGEST_LISTING = 64 << 20,
    STANDARD_OUTPUT = 1,
    STANDARD_ERROR = 2,
};

struct session {
    struct pl_worker *worker;
    struct pl_capture_request request;
    struct pl_daemon_link daemon;
    struct pl_connection connection;
    struct pl_store *store;
    struct pl_image_cache cache;
    struct pl_unpacker pieces;
    struct pl_buffer payload;
    struct pl_status status;
    size_t listed_bytes;
    atomic_uint interrupts;
    enum pl_worker_order order;
    uint64_t heard_ns;
    uint64_t pinged_ns;
    bool is_greeted;
    bool is_waiting;
    bool has_started;
    bool has_ended;
};

static void report_progress(const struct session *session)
{
    const char *stage = session->status.is_finishing ? "Finishing" : "Recording";
    if (!session->has_started)
        stage = session->is_waiting ? "Waiting" : "Connecting";
    pl_worker_send(session->worker, &(struct pl_task_event){
                                        .kind = PL_TASK_PROGRESS,
                                        .text = stage,
                                        .detail = session->request.route.address,
                                        .elapsed_ns = session->status.elapsed_ns,
                                        .bytes = session->store ? pl_store_size(session->store) : 0,
                                        .samples = session->status.samples,
                                        .lost = session->status.lost,
                                    });
}

static void warn(const struct session *session, const char *text, const char *remedy)
{
    pl_worker_send(session->worker, &(struct pl_task_event){
                                        .kind = PL_TASK_WARNING, .text = text, .detail = remedy});
}

static struct pl_error *damaged(const struct session *session)
{
    if (!session->is_greeted)
        return pl_error_advise(pl_error_create(PL_ERROR_TARGET,
                                               "what answers at %s is not pathline-agent or gatord",
                                               session->request.route.address),
                               "check the address and the port");
    return pl_error_advise(pl_error_create(PL_ERROR_TARGET, "the agent's data arrived damaged"),
                           "check the link, and that nothing else writes to it");
}

static struct pl_error *greet(struct session *session, const struct pl_chunk *chunk)
{
    struct pl_hello hello;
    if (chunk->kind != PL_CHUNK_HELLO || !pl_payload_decode(PL_CHUNK_HELLO, chunk->payload, &hello))
        return damaged(session);
    if (hello.version != PL_CAPTURE_VERSION)
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "%s speaks protocol %" PRIu64 ", and this host %d",
                                               hello.software, hello.version, PL_CAPTURE_VERSION),
                               "use the agent that came with this Pathline");
    session->is_greeted = true;
    session->pinged_ns = pl_clock_monotonic_ns();
    const struct pl_capture_request *request = &session->request;
    bool is_listening = !session->connection.pid;
    uint64_t flags = session->connection.is_remote ? PL_REQUEST_REMOTE | PL_REQUEST_OFFER_FILES : 0;
    if (!request->route.has_terminal || session->connection.is_remote || request->route.uses_sudo)
        flags |= PL_REQUEST_RELAY_OUTPUT;
    pl_connection_send(&session->connection, PL_CHUNK_REQUEST,
                       &(struct pl_request){PL_CAPTURE_VERSION, request->operation, flags,
                                            is_listening ? request->token : "", request->settings});
    return NULL;
}

static void pass_output_on(struct session *session, const struct pl_relayed_output *output)
{
    if (session->request.route.has_terminal) {
        int fd = output->stream == STANDARD_OUTPUT ? STANDARD_OUTPUT : STANDARD_ERROR;
        pl_error_destroy(pl_file_write(fd, "output", output->data.data, output->data.size));
        return;
    }
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    pl_buffer_put(&text, output->data.data, output->data.size);
    for (size_t i = 0; i < text.size; i++)
        text.data[i] = text.data[i] ? text.data[i] : ' ';
    pl_worker_send(session->worker,
                   &(struct pl_task_event){.kind = PL_TASK_OUTPUT, .text = pl_buffer_text(&text)});
}

static struct pl_error *take_piece(struct session *session, const struct pl_chunk *chunk)
{
    struct pl_piece piece;
    session->payload.size = 0;
    if (!pl_unpacker_take(&session->pieces, chunk, &session->payload) ||
        !pl_payload_decode(PL_CHUNK_PIECE, pl_buffer_bytes(&session->payload), &piece))
        return session->payload.failed ? pl_error_no_memory() : damaged(session);
    PL_TRY(pl_store_add_piece(session->store, &piece));
    struct pl_error *setback = pl_store_take_setback(session->store);
    if (setback)
        warn(session, pl_error_message(setback), pl_error_remedy(setback));
    pl_error_destroy(setback);
    return NULL;
}

static struct pl_error *take_recorded(struct session *session, const struct pl_chunk *chunk)
{
    if (chunk->kind < PL_CHUNK_FIRST_TRANSIENT)
        PL_TRY(pl_store_append(session->store, chunk->whole));
    struct pl_file_note note;
    struct pl_relayed_output output;
    struct pl_notice notice;
    struct pl_settings settings;
    enum pl_chunk_kind kind = chunk->kind;
    if (kind == PL_CHUNK_PIECE)
        return take_piece(session, chunk);
    if (kind == PL_CHUNK_OFFER && pl_payload_decode(kind, chunk->payload, &note)) {
        bool is_wanted = !pl_image_cache_supply(&note, session->request.output);
        pl_connection_send(&session->connection, PL_CHUNK_ANSWER,
                           &(struct pl_answer){note.copy, is_wanted});
    } else if (kind == PL_CHUNK_FILE && session->connection.is_remote &&
               pl_payload_decode(kind, chunk->payload, &note)) {
        pl_image_cache_keep(&session->cache, &note, session->request.output);
    } else if (kind == PL_CHUNK_OUTPUT && pl_payload_decode(kind, chunk->payload, &output)) {
        pass_output_on(session, &output);
    } else if (kind == PL_CHUNK_WARNING && pl_payload_decode(kind, chunk->payload, &notice)) {
        warn(session, notice.text, notice.remedy);
    } else if (kind == PL_CHUNK_SETTINGS && pl_payload_decode(kind, chunk->payload, &settings)) {
        session->is_waiting = settings.scope == PL_SCOPE_WAIT;
    } else if (kind == PL_CHUNK_STARTED) {
        session->has_started = true;
        report_progress(session);
    } else if ((kind == PL_CHUNK_STATUS || kind == PL_CHUNK_END) &&
               pl_payload_decode(kind, chunk->payload, &session->status)) {
        report_progress(session);
    }
    return NULL;
}

static struct pl_error *take_chunk(struct session *session, const struct pl_chunk *chunk)
{
    if (!session->is_greeted)
        return greet(session, chunk);
    struct pl_notice notice;
    if (chunk->kind == PL_CHUNK_ERROR) {
        if (!pl_payload_decode(PL_CHUNK_ERROR, chunk->payload, &notice))
            return damaged(session);
        bool is_known = notice.code > PL_ERROR_CANCELLED && notice.code <= PL_ERROR_TOKEN;
        return pl_error_advise(
            pl_error_create(is_known ? (enum pl_error_code)notice.code : PL_ERROR_TARGET, "%s",
                            notice.text),
            "%s", notice.remedy);
    }
    session->has_ended = chunk->kind == PL_CHUNK_END;
    if (session->store)
        return take_recorded(session, chunk);
    if (chunk->kind != PL_CHUNK_COUNTER && chunk->kind != PL_CHUNK_FINDING)
        return NULL;
    session->listed_bytes += chunk->size;
    if (session->listed_bytes > LONGEST_LISTING)
        return pl_error_create(PL_ERROR_LIMIT, "the agent's answer does not end");
    pl_worker_reply(session->worker, chunk->whole);
    return NULL;
}

static struct pl_error *take_chunks(struct session *session)
{
    struct pl_chunk chunk;
    enum pl_chunk_state state = PL_CHUNK_PARTIAL;
    while (!session->has_ended &&
           (state = pl_connection_take(&session->connection, &chunk)) == PL_CHUNK_WHOLE)
        PL_TRY(take_chunk(session, &chunk));
    return state == PL_CHUNK_DAMAGED ? damaged(session) : NULL;
}

static struct pl_error *broke_off(struct session *session)
{
    PL_TRY_ALLOC(!session->connection.inbox.failed);
    const char *complaint = pl_connection_complaint(&session->connection);
    return pl_error_advise(pl_error_create(PL_ERROR_TARGET, "the agent broke off%s%s",
                                           *complaint ? ": " : "", complaint),
                           session->connection.is_remote
                               ? "check the link, and whether the target ran out of memory"
                               : "check whether the machine ran out of memory");
}

static struct pl_error *obey(struct session *session)
{
    enum pl_worker_order order = pl_worker_take_order(session->worker);
    session->order = PL_MAX(order, PL_ORDER_STOP);
    if (session->order == PL_ORDER_CANCEL || !session->is_greeted || !session->store)
        return pl_error_cancelled();
    pl_connection_send(&session->connection, PL_CHUNK_STOP, NULL);
    return NULL;
}

/* A board that reboots, or loses its cable, closes nothing. Only its silence tells. */
static struct pl_error *check_pulse(struct session *session)
{
    uint64_t now_ns = pl_clock_monotonic_ns();
    if (!session->connection.is_remote)
        return NULL;
    if (session->is_greeted && now_ns - session->pinged_ns >= PING_MS * PL_NS_PER_MS) {
        pl_connection_send(&session->connection, PL_CHUNK_PING, NULL);
        session->pinged_ns = now_ns;
    }
    bool is_at_work = session->is_greeted && !session->has_started;
    unsigned patience = is_at_work ? SILENCE_BEFORE_START_SECONDS : SILENCE_SECONDS;
    if (now_ns - session->heard_ns < patience * PL_NS_PER_SECOND ||
        pl_wait_readable(session->connection.fd, 0))
        return NULL;
    if (!session->is_greeted)
        return damaged(session);
    return pl_error_advise(
        pl_error_create(PL_ERROR_TARGET, "the target has been silent for %u seconds", patience),
        "check whether it rebooted or hangs, and check the link");
}

static struct pl_error *converse(struct session *session)
{
    session->heard_ns = pl_clock_monotonic_ns();
    PL_TRY(take_chunks(session));
    while (!session->has_ended) {
        /* After a stop the descriptor may stay readable, so a cancel is only looked for. */
        int order_fd = session->order ? -1 : pl_worker_order_fd(session->worker);
        enum pl_wait_result result = pl_connection_wait(&session->connection, order_fd, WAIT_MS);
        if (result == PL_WAIT_CLOSED)
            return broke_off(session);
        if (result == PL_WAIT_OTHER || (!session->order && atomic_load(&session->interrupts)) ||
            (session->order && pl_worker_take_order(session->worker) == PL_ORDER_CANCEL))
            PL_TRY(obey(session));
        if (atomic_load(&session->interrupts) > 1)
            return pl_error_create(PL_ERROR_TARGET, "interrupted again before the rest arrived");
        if (result == PL_WAIT_DATA) {
            PL_TRY(take_chunks(session));
            session->heard_ns = pl_clock_monotonic_ns();
        }
        PL_TRY(check_pulse(session));
    }
    return NULL;
}

static struct pl_error *serve(struct session *session)
{
    enum pl_operation operation = session->request.operation;
    if (session->daemon.is_gatord)
        return pl_gatord_serve(&(struct pl_gatord){session->worker, &session->request,
                                                   &session->daemon, &session->connection,
                                                   .interrupts = &session->interrupts});
    if (operation == PL_OPERATION_DESCRIBE)
        return NULL;
    if (operation == PL_OPERATION_RECORD && !session->store)
        PL_TRY(pl_store_create(session->request.output, &session->store));
    return converse(session);
}

static struct pl_error *connect_and_converse(struct session *session)
{
    if (session->request.operation == PL_OPERATION_RECORD)
        report_progress(session);
    session->request.route.cancel_fd = pl_worker_order_fd(session->worker);
    struct pl_error *error =
        pl_daemon_connect(&session->daemon, &session->request.route, &session->connection);
    if (!error)
        error = serve(session);
    pl_connection_deinit(&session->connection);
    pl_daemon_link_deinit(&session->daemon);
    return error;
}

static struct pl_error *keep_or_discard(struct session *session, struct pl_error *error)
{
    if (!session->has_started || session->order == PL_ORDER_CANCEL) {
        pl_store_discard(session->store);
        return error;
    }
    return pl_store_keep(session->store, error);
}

/* The first Ctrl-C is a stop. A second gives up on a slow link. */
static void count_interrupt(void *session)
{
    atomic_fetch_add(&((struct session *)session)->interrupts, 1);
}

static void ignore_interrupt(void *unused)
{
    (void)unused;
}

struct pl_error *pl_capture_serve(struct pl_worker *worker, struct pl_bytes request)
{
    struct session session = {.worker = worker};
    PL_TRY(pl_capture_request_decode(request, &session.request));
    PL_TRY(pl_askpass_use(session.request.askpass));
    /* Where a daemon listens, the kind of capture is known only once it has answered. */
    if (session.request.operation == PL_OPERATION_RECORD &&
        !pl_is_daemon_address(session.request.route.address))
        PL_TRY(pl_store_create(session.request.output, &session.store));
    pl_on_interrupt(count_interrupt, &session);
    struct pl_error *error = connect_and_converse(&session);
    if (error && session.store)
        error = keep_or_discard(&session, error);
    pl_on_interrupt(ignore_interrupt, NULL);
    pl_store_destroy(session.store);
    pl_image_cache_deinit(&session.cache);
    pl_unpacker_deinit(&session.pieces);
    pl_buffer_deinit(&session.payload);
    return error;
}
