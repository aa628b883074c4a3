/* Looks for threads in the state "tracing stop". It only reads, so no debugger can notice. */
#include "agent/stop_watch.h"

#include <string.h>

#include "agent/system.h"
#include "base/clock.h"

enum {
    TRACED_INTERVAL_MS = 10,
    UNTRACED_INTERVAL_MS = 100,
};

enum tracing {
    UNTRACED,
    TRACED,
    HELD,
    ENDED,
};

void pl_stop_watch_deinit(struct pl_stop_watch *watch)
{
    pl_map_deinit(&watch->held_pids);
    pl_vector_deinit(&watch->threads);
    pl_buffer_deinit(&watch->text);
}

static enum tracing look_at_thread(struct pl_stop_watch *watch, uint32_t tid)
{
    pl_process_read(&watch->text, tid, "status");
    const char *state = pl_find_key(pl_buffer_text(&watch->text), "State:\t");
    const char *tracer = pl_find_key(pl_buffer_text(&watch->text), "TracerPid:\t");
    if (!state || *state == 'Z' || *state == 'X')
        return ENDED;
    if (*state == 't')
        return HELD;
    return tracer && *tracer != '0' ? TRACED : UNTRACED;
}

/* It is held when all its threads are. The first mostly settles that. */
static struct pl_error *look_at_process(struct pl_stop_watch *watch, uint32_t pid,
                                        enum tracing *tracing)
{
    *tracing = look_at_thread(watch, pid);
    if (*tracing == UNTRACED || *tracing == TRACED)
        return NULL;
    PL_TRY(pl_list_ids(pid, &watch->threads));
    for (size_t i = 0; i < watch->threads.count && *tracing >= HELD; i++) {
        enum tracing thread = look_at_thread(watch, watch->threads.items[i]);
        if (thread != ENDED)
            *tracing = thread;
    }
    return NULL;
}

static void put_sighting(struct pl_records *records, uint32_t pid, bool is_held)
{
    struct pl_hold_record record = {.type = PL_RECORD_HOLD,
                                    .size = sizeof record,
                                    .pid = pid,
                                    .is_held = is_held,
                                    .time_ns = pl_clock_monotonic_ns()};
    uint8_t *place =
        pl_records_must_drop(records, true) ? NULL : pl_records_add(records, sizeof record);
    if (place)
        memcpy(place, &record, sizeof record);
}

struct pl_error *pl_stop_watch_look(struct pl_stop_watch *watch)
{
    uint64_t interval_ms = UNTRACED_INTERVAL_MS;
    for (size_t i = 0; i < watch->pids->count; i++) {
        uint32_t pid = watch->pids->items[i];
        enum tracing tracing;
        PL_TRY(look_at_process(watch, pid, &tracing));
        if (tracing == TRACED || tracing == HELD)
            interval_ms = TRACED_INTERVAL_MS;
        if (tracing != HELD && pl_map_get(&watch->held_pids, pid) != true)
            continue;
        PL_TRY_ALLOC(pl_map_put(&watch->held_pids, pid, tracing == HELD));
        put_sighting(watch->records, pid, tracing == HELD);
    }
    watch->next_ns =
        watch->pids->count ? pl_clock_monotonic_ns() + interval_ms * PL_NS_PER_MS : UINT64_MAX;
    return NULL;
}
