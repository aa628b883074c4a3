/* Reads all of the driver's frames but its backtraces. */
#include "source/apc/driver.h"

#include "source/apc/backtraces.h"

enum {
    NAME_COOKIE = 1,
    NAME_THREAD = 2,
    NAME_LINK = 4, /* until 5.20 */
    SCHED_SWITCH = 1,
    SCHED_EXIT = 2,
    ACTIVITY_LINK = 1,
    ACTIVITY_SWITCH = 2,
    STATE_RUNNABLE = 1,
};

/* No counter has it: keys below 3 mean something else in a block of counters. */
static const uint32_t IDLE_KEY = 1;

/* One message of a name frame or of an activity frame. */
struct message {
    enum {
        COOKIE,
        THREAD,
        LINK,
        ACTIVITY
    } kind;
    uint64_t time_ns;
    uint32_t cookie;
    uint32_t pid;
    uint32_t tid;
    uint32_t core;
    uint32_t key;
    uint32_t activity;
    struct pl_bytes name;
};

static bool next_message(uint32_t type, struct pl_cursor *body, struct message *message)
{
    if (!pl_cursor_left(body))
        return false;
    uint32_t code = pl_gator_u32(body);
    bool is_name = type == PL_FRAME_NAME;
    if (is_name && code == NAME_COOKIE) {
        *message = (struct message){COOKIE, .cookie = pl_gator_u32(body)};
        message->name = pl_gator_bytes(body);
        return !body->failed;
    }
    *message = (struct message){LINK, .time_ns = pl_gator_u64(body)};
    if (is_name && code == NAME_THREAD) {
        message->kind = THREAD;
        message->tid = pl_gator_u32(body);
        message->name = pl_gator_bytes(body);
    } else if (code == (is_name ? NAME_LINK : ACTIVITY_LINK)) {
        message->cookie = pl_gator_u32(body);
        message->pid = pl_gator_u32(body);
        message->tid = pl_gator_u32(body);
    } else if (!is_name && code == ACTIVITY_SWITCH) {
        message->kind = ACTIVITY;
        message->core = pl_gator_u32(body);
        message->key = pl_gator_u32(body);
        message->activity = pl_gator_u32(body);
        message->tid = pl_gator_u32(body);
        pl_gator_u32(body); /* the state of the one before */
    } else {
        pl_cursor_fail(body);
    }
    return !body->failed;
}

struct pl_error *pl_apc_driver_describe(struct pl_apc_description *description, uint32_t type,
                                        struct pl_cursor body)
{
    struct pl_recording *recording = &description->source->recording;
    /* The driver is older than kernels that move themselves, and sends no kernel symbols. */
    recording->has_unmoved_kernel |= type == PL_FRAME_BACKTRACE;
    if (type != PL_FRAME_NAME && type != PL_FRAME_ACTIVITY)
        return NULL;
    if (type == PL_FRAME_NAME)
        pl_gator_u32(&body); /* a core */
    for (struct message message; next_message(type, &body, &message);) {
        if (message.kind == LINK && message.pid != PL_NONE)
            PL_TRY_ALLOC(pl_map_put(&description->linked_pids, message.tid, message.pid));
        if (message.kind != COOKIE || pl_apc_cookie_name(description, message.cookie))
            continue;
        const char *name = pl_arena_copy(&recording->arena, message.name.data, message.name.size);
        PL_TRY_ALLOC(name &&
                     pl_map_put(&description->cookies, message.cookie,
                                (uint32_t)description->cookie_names.count) &&
                     pl_vector_push(&description->cookie_names, name));
    }
    return NULL;
}

const char *pl_apc_cookie_name(const struct pl_apc_description *description, uint32_t cookie)
{
    uint32_t place = pl_map_get(&description->cookies, cookie);
    return place == PL_NONE ? NULL : description->cookie_names.items[place];
}

static uint32_t pid_of(const struct pl_apc_pass *pass, uint32_t tid)
{
    return pl_map_get(&pass->description->linked_pids, tid);
}

static struct pl_error *take_message(struct pl_apc_pass *pass, const struct message *message)
{
    uint64_t time_ns = pass->description->zero_ns + message->time_ns;
    if (message->kind == THREAD && pl_apc_pass_see(pass, time_ns)) {
        struct pl_event event = {PL_EVENT_THREAD_NAME,       PL_NONE,      time_ns,
                                 pid_of(pass, message->tid), message->tid, .cpu = PL_NONE};
        pl_apc_item_put_event(pass->items, PL_APC_EVENT, &event, message->name);
    }
    const char *program = pl_apc_cookie_name(pass->description, message->cookie);
    if (message->kind == LINK && program)
        return pl_apc_pass_guess_name(pass, time_ns, message->pid, message->pid,
                                      (struct pl_bytes){(const uint8_t *)program, strlen(program)});
    struct pl_apc_counter *counter = pl_apc_counter_of(&pass->description->counters, message->key);
    if (message->kind != ACTIVITY || !counter || counter->is_derived)
        return NULL;
    return pl_apc_pass_reading(
        pass, counter, time_ns,
        (struct pl_apc_change){0, message->core, PL_NONE, PL_NONE, message->activity != 0});
}

static void add_switch(struct pl_apc_pass *pass, uint64_t time_ns, enum pl_switch_kind kind,
                       uint32_t cpu, uint32_t tid)
{
    pl_apc_pass_switch(pass, time_ns, (struct pl_apc_change){kind, cpu, pid_of(pass, tid), tid, 0});
}

static struct pl_error *take_schedule(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    uint32_t cpu = pl_gator_u32(body);
    struct pl_apc_core *core;
    PL_TRY(pl_apc_pass_core(pass, cpu, &core));
    while (pl_cursor_left(body)) {
        uint32_t code = pl_gator_u32(body);
        uint64_t time_ns = pass->description->zero_ns + pl_gator_u64(body);
        uint32_t tid = pl_gator_u32(body);
        bool is_runnable = code == SCHED_SWITCH && pl_gator_u32(body) == STATE_RUNNABLE;
        if (!core || (code != SCHED_SWITCH && code != SCHED_EXIT))
            pl_cursor_fail(body);
        if (!core || body->failed)
            break;
        if (code == SCHED_EXIT) {
            /* It is told when the task is freed, which another thread's core does. */
            add_switch(pass, time_ns, PL_SWITCH_EXIT, core->running == tid + 1 ? cpu : PL_NONE,
                       tid);
            continue;
        }
        if (core->running)
            add_switch(pass, time_ns, is_runnable ? PL_SWITCH_OUT_PREEMPTED : PL_SWITCH_OUT_BLOCKED,
                       cpu, core->running - 1);
        add_switch(pass, time_ns, PL_SWITCH_IN, cpu, tid);
        core->running = tid + 1;
    }
    return NULL;
}

static struct pl_error *take_idle_states(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    struct pl_apc_counters *counters = &pass->description->counters;
    struct pl_apc_counter *counter = pl_apc_counter_of(counters, IDLE_KEY);
    if (!counter) {
        PL_TRY(pl_apc_counters_invent(counters, IDLE_KEY, "cpu.idle-state", PL_COUNTER_ABSOLUTE,
                                      &counter));
        if (!counter)
            return NULL;
        counter->description.title = "Depth of idle state";
    }
    while (pl_cursor_left(body)) {
        uint32_t depth = pl_gator_u32(body) + 1; /* -1 is awake */
        uint64_t time_ns = pass->description->zero_ns + pl_gator_u64(body);
        struct pl_apc_change change = {0, pl_gator_u32(body), PL_NONE, PL_NONE, depth};
        if (!body->failed)
            PL_TRY(pl_apc_pass_reading(pass, counter, time_ns, change));
    }
    return NULL;
}

static struct pl_error *take_annotations(struct pl_apc_pass *pass, struct pl_cursor *body)
{
    while (pl_cursor_left(body)) {
        pl_gator_u32(body); /* a core */
        uint32_t tid = pl_gator_u32(body);
        uint64_t time_ns = pass->description->zero_ns + pl_gator_u64(body);
        struct pl_bytes bytes = pl_gator_bytes(body);
        uint32_t pid = pid_of(pass, tid);
        if (!body->failed && pl_apc_pass_see(pass, time_ns))
            PL_TRY(pl_annotation_decoder_feed_driver(&pass->annotations, pid == PL_NONE ? tid : pid,
                                                     tid, time_ns, bytes));
    }
    return NULL;
}

struct pl_error *pl_apc_driver_take(struct pl_apc_pass *pass, uint32_t type, struct pl_cursor *body)
{
    switch (type) {
    case PL_FRAME_BACKTRACE:
        return pl_apc_backtraces_take(pass, body);
    case PL_FRAME_SCHED:
        return take_schedule(pass, body);
    case PL_FRAME_IDLE:
        return take_idle_states(pass, body);
    case PL_FRAME_ANNOTATE:
        return take_annotations(pass, body);
    case PL_FRAME_NAME:
        pl_gator_u32(body); /* a core */
        PL_FALLTHROUGH;
    case PL_FRAME_ACTIVITY:
        for (struct message message; next_message(type, body, &message);)
            PL_TRY(take_message(pass, &message));
        return NULL;
    default:
        return NULL;
    }
}
