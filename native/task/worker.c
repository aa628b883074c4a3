/* The child's side of a task. */
#include "task/worker.h"

#include <stdio.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/thread.h"
#include "task/blame.h"
#include "task/draft.h"
#include "task/message.h"

enum {
    REPLY_PIECE_SIZE = 1 << 20,
    EVENT_ROOM = 4096,
};

struct pl_worker {
    pthread_mutex_t sending;
    struct pl_buffer *event; /* has room from the start, so that a warning needs no memory */
    const char *draft;
    uint32_t avoided_count;
    struct pl_cursor avoided;
    enum pl_worker_order order;
    bool is_done;
};

static struct pl_bytes bytes_of(const char *text)
{
    return (struct pl_bytes){(const uint8_t *)text, strlen(text)};
}

static void send_blame(void)
{
    if (pl_blamed_subject())
        pl_message_send(PL_CHANNEL_FD, PL_MESSAGE_BLAME, bytes_of(pl_blamed_subject()));
}

static void send_message(struct pl_worker *worker, enum pl_message_kind kind, struct pl_bytes body)
{
    if (!worker)
        return;
    PL_LOCK(&worker->sending);
    worker->is_done = kind == PL_MESSAGE_DONE || kind == PL_MESSAGE_ERROR;
    pl_message_send(PL_CHANNEL_FD, kind, body);
}

/* Nobody is left to want the result of a task that takes no orders, once its caller has gone.
 * Until then, this thread watches the others for a stall. */
static void *watch_caller(void *argument)
{
    struct pl_worker *worker = argument;
    struct pl_stall_watch stalls;
    pl_stall_watch_init(&stalls);
    while (!pl_wait_readable(PL_CHANNEL_FD, PL_STALL_LOOK_MS)) {
        const char *culprit = pl_stall_watch_look(&stalls);
        if (culprit) {
            send_message(worker, PL_MESSAGE_STALL, bytes_of(culprit));
            pl_exit_at_once(EXIT_FAILURE);
        }
    }
    PL_LOCK(&worker->sending);
    if (worker->is_done)
        return NULL;
    if (*worker->draft)
        pl_draft_remove(worker->draft);
    pl_exit_at_once(EXIT_FAILURE);
}

static void send_outcome(struct pl_worker *worker, struct pl_error *error)
{
    PL_AUTO_BUFFER struct pl_buffer body = {0};
    if (error) {
        pl_buffer_put_u32(&body, pl_error_code(error));
        pl_buffer_put_string(&body, pl_error_message(error));
        pl_buffer_put_string(&body, pl_error_remedy(error));
    }
    send_message(worker, error ? PL_MESSAGE_ERROR : PL_MESSAGE_DONE, pl_buffer_bytes(&body));
    pl_error_destroy(error);
}

int pl_worker_main(pl_worker_function *serve)
{
    PL_AUTO_BUFFER struct pl_buffer message = {0};
    enum pl_message_kind kind;
    if (!pl_message_receive(PL_CHANNEL_FD, &kind, &message) || kind != PL_MESSAGE_REQUEST) {
        if (message.failed)
            pl_message_send(PL_CHANNEL_FD, PL_MESSAGE_ERROR, (struct pl_bytes){0});
        else
            fputs("pathline: `worker` is only for Pathline's own use\n", stderr);
        return EXIT_FAILURE;
    }
    pl_keep_from_children(PL_CHANNEL_FD);
    PL_AUTO_BUFFER struct pl_buffer event = {0};
    struct pl_worker worker = {.sending = PTHREAD_MUTEX_INITIALIZER, .event = &event};
    if (!pl_buffer_extend(&event, EVENT_ROOM)) {
        send_outcome(&worker, pl_error_no_memory());
        return EXIT_FAILURE;
    }
    struct pl_cursor request = pl_cursor_of(pl_buffer_bytes(&message));
    const char *version = pl_cursor_string(&request);
    if (!pl_equals(version, PL_VERSION)) {
        send_outcome(&worker,
                     pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                                     "the pathline command is version " PL_VERSION
                                                     " but the library is %s",
                                                     version),
                                     "install both from one release"));
        return EXIT_FAILURE;
    }
    bool ends_by_itself = pl_cursor_u8(&request);
    worker.draft = pl_cursor_string(&request);
    worker.avoided_count = pl_cursor_u32(&request);
    worker.avoided = request;
    for (uint32_t i = 0; i < worker.avoided_count && !request.failed; i++)
        pl_cursor_string(&request);

    pthread_t watcher;
    bool is_watching =
        !ends_by_itself && pthread_create(&watcher, NULL, watch_caller, &worker) == 0;
    void *crash_stack = pl_crash_stack_install();
    pl_on_crash(send_blame);
    struct pl_error *error = serve(&worker, pl_cursor_bytes(&request, pl_cursor_left(&request)));
    if (!error && !ends_by_itself && pl_shortage_take())
        error = pl_error_no_memory();
    send_outcome(&worker, pl_shortage_explain(error));
    pl_socket_hang_up(PL_CHANNEL_FD);
    if (is_watching)
        pthread_join(watcher, NULL);
    pl_crash_stack_remove(crash_stack);
    return EXIT_SUCCESS;
}

void pl_worker_send(struct pl_worker *worker, const struct pl_task_event *event)
{
    if (!worker)
        return;
    PL_LOCK(&worker->sending);
    struct pl_buffer *body = worker->event;
    body->size = 0;
    body->failed = false;
    pl_buffer_put_u32(body, event->kind);
    pl_buffer_put_string(body, event->text);
    pl_buffer_put_string(body, event->detail);
    pl_buffer_put_u64(body, event->done);
    pl_buffer_put_u64(body, event->total);
    pl_buffer_put_u64(body, event->elapsed_ns);
    pl_buffer_put_u64(body, event->bytes);
    pl_buffer_put_u64(body, event->samples);
    pl_buffer_put_u64(body, event->lost);
    if (!body->failed)
        pl_message_send(PL_CHANNEL_FD, PL_MESSAGE_EVENT, pl_buffer_bytes(body));
}

void pl_worker_reply(struct pl_worker *worker, struct pl_bytes bytes)
{
    for (size_t done = 0; done < bytes.size; done += REPLY_PIECE_SIZE)
        send_message(worker, PL_MESSAGE_REPLY,
                     (struct pl_bytes){bytes.data + done,
                                       PL_MIN(bytes.size - done, (size_t)REPLY_PIECE_SIZE)});
}

int pl_worker_order_fd(const struct pl_worker *worker)
{
    return worker ? PL_CHANNEL_FD : -1;
}

enum pl_worker_order pl_worker_take_order(struct pl_worker *worker)
{
    if (!worker)
        return PL_ORDER_NONE;
    uint8_t order = PL_ORDER_STOP;
    if (pl_wait_readable(PL_CHANNEL_FD, 0)) {
        pl_socket_receive(PL_CHANNEL_FD, &order, sizeof order);
        worker->order = PL_MAX(worker->order, (enum pl_worker_order)order);
    }
    return worker->order;
}

bool pl_worker_must_avoid(const struct pl_worker *worker, const char *subject)
{
    if (!worker)
        return false;
    struct pl_cursor avoided = worker->avoided;
    for (uint32_t i = 0; i < worker->avoided_count && !avoided.failed; i++) {
        if (pl_equals(pl_cursor_string(&avoided), subject))
            return true;
    }
    return false;
}

void pl_worker_ask_restart(struct pl_worker *worker)
{
    send_message(worker, PL_MESSAGE_RESTART, (struct pl_bytes){0});
}
