/* Starts a worker, relays its events, and starts it again when a file crashes it. */
#include "task/task.h"

#include <stdatomic.h>

#include "base/api.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "base/vector.h"
#include "task/draft.h"
#include "task/message.h"
#include "task/worker.h"

enum {
    MOST_ATTEMPTS = 64,
    RUN_POLL_MS = 20,
    LONGEST_POLL_MS = 1 << 30,
};

/* Huge pages, and a heap that is kept once it has grown, spare three page faults in four. */
static const char HEAP_TUNING[] =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=2097152:"
    "glibc.malloc.trim_threshold=8388608:glibc.malloc.mmap_threshold=4194304";

struct pl_task {
    struct pl_task_plan plan; /* with copies of its texts, in `arena` */
    struct pl_arena arena;
    int pid; /* 0 once the worker has been waited for */
    int fd;
    /* Orders can come from any thread or signal handler. They wake the poller through this
     * socket, and it passes them on, so that they never touch a worker that is being replaced. */
    int doorbell[2];
    atomic_int order;
    int order_passed_on;
    unsigned attempts;
    PL_VECTOR(const char *) suspects; /* crashed one attempt, perhaps by changing under it */
    PL_VECTOR(const char *) avoided;  /* crashed two, or stalled one */
    const char *blamed;
    bool has_stalled;
    bool restart_asked;
    bool is_finished;
    struct pl_buffer message;
    struct pl_buffer reply;
    struct pl_task_event event;
};

static struct pl_error *start_worker(struct pl_task *task)
{
    const struct pl_task_plan *plan = &task->plan;
    PL_AUTO_BUFFER struct pl_buffer request = {0};
    pl_buffer_put_string(&request, PL_VERSION);
    pl_buffer_put_u8(&request, plan->ends_by_itself);
    pl_buffer_put_string(&request, plan->draft);
    pl_buffer_put_u32(&request, (uint32_t)task->avoided.count);
    for (size_t i = 0; i < task->avoided.count; i++)
        pl_buffer_put_string(&request, task->avoided.items[i]);
    pl_buffer_put(&request, plan->request.data, plan->request.size);
    PL_TRY_ALLOC(!request.failed);

    int fds[2];
    PL_TRY(pl_socket_pair(fds));
    task->fd = fds[0];
    PL_AUTO_CLOSE int child_fd = fds[1];
    int stream = plan->shares_terminal ? PL_SPAWN_INHERIT : PL_SPAWN_NULL;
    PL_AUTO_FREE const char **environment =
        plan->needs_much_memory ? pl_environment_with(HEAP_TUNING) : NULL;
    struct pl_spawn spawn = {
        .environment = environment,
        .arguments = (const char *[]){plan->program, "worker", plan->kind, NULL},
        .streams = {stream, stream, PL_SPAWN_INHERIT},
        .channel = child_fd,
        .detaches = !plan->shares_terminal,
    };
    struct pl_error *error = pl_process_spawn(&spawn, &task->pid);
    if (error)
        return pl_error_advise(error, "check that Pathline is installed completely");
    pl_file_close(&child_fd);
    task->attempts++;
    task->blamed = NULL;
    task->has_stalled = task->restart_asked = false;
    task->reply.size = 0;
    /* A worker that is already dead shows in the next poll. */
    pl_message_send(task->fd, PL_MESSAGE_REQUEST, pl_buffer_bytes(&request));
    return NULL;
}

static struct pl_process_end reap_worker(struct pl_task *task, bool keeps_draft)
{
    pl_file_close(&task->fd);
    struct pl_process_end end = pl_process_wait(task->pid);
    task->pid = 0;
    if (!keeps_draft && task->plan.draft)
        pl_draft_remove(task->plan.draft);
    return end;
}

static struct pl_error *copy_plan(struct pl_task *task, const struct pl_task_plan *plan)
{
    struct pl_task_plan *copy = &task->plan;
    *copy = *plan;
    copy->program = pl_arena_string(&task->arena, plan->program ? plan->program : "pathline");
    copy->kind = pl_arena_string(&task->arena, plan->kind);
    copy->request.data =
        (const uint8_t *)pl_arena_copy(&task->arena, plan->request.data, plan->request.size);
    if (plan->draft)
        copy->draft = pl_arena_string(&task->arena, plan->draft);
    PL_TRY_ALLOC(copy->program && copy->kind && copy->request.data && !copy->draft == !plan->draft);
    return NULL;
}

struct pl_error *pl_task_start(const struct pl_task_plan *plan, struct pl_task **task)
{
    struct pl_task *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->fd = created->doorbell[0] = created->doorbell[1] = -1;
    struct pl_error *error = copy_plan(created, plan);
    if (!error)
        error = pl_socket_pair(created->doorbell);
    if (!error)
        error = start_worker(created);
    if (error)
        pl_task_destroy(created);
    else
        *task = created;
    return error;
}

void pl_task_destroy(struct pl_task *task)
{
    if (!task)
        return;
    pl_task_stop(task);
    const struct pl_task_event *event;
    while (task->pid)
        pl_error_destroy(pl_task_poll(task, LONGEST_POLL_MS, &event));
    pl_file_close(&task->fd);
    pl_file_close(&task->doorbell[0]);
    pl_file_close(&task->doorbell[1]);
    pl_vector_deinit(&task->suspects);
    pl_vector_deinit(&task->avoided);
    pl_buffer_deinit(&task->message);
    pl_buffer_deinit(&task->reply);
    pl_arena_deinit(&task->arena);
    free(task);
}

static void give_order(struct pl_task *task, int order)
{
    int before = atomic_load(&task->order);
    while (before < order && !atomic_compare_exchange_weak(&task->order, &before, order))
        continue;
    if (before < order)
        pl_socket_send(task->doorbell[1], "", 1);
}

void pl_task_stop(struct pl_task *task)
{
    give_order(task, PL_ORDER_STOP);
}

void pl_task_cancel(struct pl_task *task)
{
    give_order(task, PL_ORDER_CANCEL);
}

static void pass_order_on(struct pl_task *task)
{
    uint8_t order;
    pl_socket_receive(task->doorbell[0], &order, sizeof order);
    order = (uint8_t)atomic_load(&task->order);
    if (order == task->order_passed_on)
        return;
    task->order_passed_on = order;
    if (task->plan.ends_by_itself)
        pl_socket_send(task->fd, &order, sizeof order);
    else
        pl_process_kill(task->pid);
}

static struct pl_error *note_crash(struct pl_task *task)
{
    bool is_guilty = task->has_stalled;
    for (size_t i = 0; i < task->suspects.count; i++)
        is_guilty |= pl_equals(task->suspects.items[i], task->blamed);
    if (!is_guilty) {
        PL_TRY_ALLOC(pl_vector_push(&task->suspects, task->blamed));
        return NULL;
    }
    task->event.kind = PL_TASK_WARNING;
    task->event.text =
        pl_arena_format(&task->arena, "reading %s %s the analysis, which starts again without it",
                        task->blamed, task->has_stalled ? "stalled" : "crashed");
    task->event.detail = task->has_stalled ? "check that the file is whole; if it is only slow to "
                                             "read, set PATHLINE_STALL_SECONDS to more than 60"
                                           : "check that the file is whole";
    PL_TRY_ALLOC(task->event.text && pl_vector_push(&task->avoided, task->blamed));
    return NULL;
}

static struct pl_error *handle_death(struct pl_task *task)
{
    pl_process_kill(task->pid); /* it may only have broken the protocol */
    struct pl_process_end end = reap_worker(task, false);
    if (task->order_passed_on && !task->plan.ends_by_itself)
        return pl_error_cancelled();
    if (task->blamed && task->plan.survives_crashes && task->attempts < MOST_ATTEMPTS) {
        PL_TRY(note_crash(task));
        return start_worker(task);
    }
    if (task->blamed)
        return pl_error_advise(pl_error_create(PL_ERROR_CRASHED,
                                               "too many files stop the analysis; the last was %s",
                                               task->blamed),
                               "check the disk, or wherever the images come from");
    PL_TRY_ALLOC(!task->message.failed);
    struct pl_error *error =
        end.signal ? pl_error_create(PL_ERROR_CRASHED, "`pathline %s` died of signal %d (%s)",
                                     task->plan.kind, end.signal, strsignal(end.signal))
                   : pl_error_create(PL_ERROR_CRASHED, "`pathline %s` ended without a result",
                                     task->plan.kind);
    return pl_error_advise(
        error,
        "check that the machine has memory to spare; if it has, this is a fault in Pathline");
}

static struct pl_error *handle_failure(struct pl_task *task, struct pl_cursor *body)
{
    enum pl_error_code code = pl_cursor_u32(body);
    reap_worker(task, code == PL_ERROR_EXISTS); /* the draft is then someone else's */
    if (task->restart_asked && task->attempts < MOST_ATTEMPTS && !task->order_passed_on)
        return start_worker(task);
    const char *cause = pl_cursor_string(body);
    PL_TRY_ALLOC(!body->failed); /* the worker had no memory for the message */
    return pl_error_advise(pl_error_create(code, "%s", cause), "%s", pl_cursor_string(body));
}

static void decode_event(struct pl_cursor *body, struct pl_task_event *event)
{
    event->kind = pl_cursor_u32(body);
    event->text = pl_cursor_string(body);
    event->detail = pl_cursor_string(body);
    event->done = pl_cursor_u64(body);
    event->total = pl_cursor_u64(body);
    event->elapsed_ns = pl_cursor_u64(body);
    event->bytes = pl_cursor_u64(body);
    event->samples = pl_cursor_u64(body);
    event->lost = pl_cursor_u64(body);
}

static struct pl_error *take_message(struct pl_task *task)
{
    enum pl_message_kind kind;
    if (!pl_message_receive(task->fd, &kind, &task->message))
        return handle_death(task);
    struct pl_cursor body = pl_cursor_of(pl_buffer_bytes(&task->message));
    switch (kind) {
    case PL_MESSAGE_EVENT:
        decode_event(&body, &task->event);
        break;
    case PL_MESSAGE_REPLY:
        pl_buffer_put(&task->reply, task->message.data, task->message.size);
        break;
    case PL_MESSAGE_DONE:
        reap_worker(task, true);
        PL_TRY_ALLOC(!task->reply.failed);
        task->is_finished = true;
        break;
    case PL_MESSAGE_ERROR:
        return handle_failure(task, &body);
    case PL_MESSAGE_BLAME:
        task->blamed = pl_arena_string(&task->arena, pl_buffer_text(&task->message));
        break;
    case PL_MESSAGE_STALL:
        task->blamed = pl_arena_string(&task->arena, pl_buffer_text(&task->message));
        task->has_stalled = true;
        return handle_death(task);
    case PL_MESSAGE_RESTART:
        task->restart_asked = true;
        break;
    default:
        return handle_death(task);
    }
    return NULL;
}

struct pl_error *pl_task_poll(struct pl_task *task, uint32_t timeout_ms,
                              const struct pl_task_event **event)
{
    task->event =
        (struct pl_task_event){sizeof task->event, PL_TASK_QUIET, .text = "", .detail = ""};
    if (!task->pid && !task->is_finished)
        return pl_error_create(PL_ERROR_ARGUMENT, "the task has already failed");
    if (task->pid) {
        int fds[] = {task->doorbell[0], task->fd};
        int ready = pl_wait_for_any(fds, PL_COUNT_OF(fds),
                                    (int)PL_MIN(timeout_ms, (uint32_t)LONGEST_POLL_MS));
        if (ready == task->doorbell[0])
            pass_order_on(task);
        else if (ready == task->fd)
            PL_TRY(take_message(task));
    }
    if (task->is_finished)
        task->event.kind = PL_TASK_FINISHED;
    *event = &task->event;
    return NULL;
}

struct pl_bytes pl_task_reply(const struct pl_task *task)
{
    return pl_buffer_bytes(&task->reply);
}

struct pl_error *pl_task_run(const struct pl_task_plan *plan, struct pl_cancel *cancel,
                             struct pl_buffer *reply)
{
    struct pl_task *task = NULL;
    struct pl_error *error = pl_task_start(plan, &task);
    if (!task)
        return error;
    while (!error && !task->is_finished) {
        const struct pl_task_event *event;
        if (!pl_succeeded(pl_cancel_check(cancel)))
            pl_task_cancel(task);
        error = pl_task_poll(task, RUN_POLL_MS, &event);
    }
    if (!error)
        pl_buffer_put(reply, task->reply.data, task->reply.size);
    pl_task_destroy(task);
    return error || !reply->failed ? error : pl_error_no_memory();
}
