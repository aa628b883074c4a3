/* A tracepoint's fields have the tids of the first PID namespace, and its sample those of the
 * recorder's. So in a container, a thread is known only once it has woken another. */
#include "analysis/wakeups.h"

#include "base/cursor.h"

/* The kernel's struct trace_entry, which starts the fields of every tracepoint. */
enum {
    FLAGS_OFFSET = 2,
    OWN_TID_OFFSET = 4,
    IN_HARD_INTERRUPT = 0x08,
    IN_SOFT_INTERRUPT = 0x10,
};

void pl_wakeups_deinit(struct pl_wakeups *wakeups)
{
    pl_map_deinit(&wakeups->tids_by_global_tid);
}

struct pl_error *pl_wakeups_add(struct pl_wakeups *wakeups, const struct pl_event *event,
                                uint32_t woken_tid_offset,
                                const uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    struct pl_cursor flags = pl_cursor_at(event->sample.raw, FLAGS_OFFSET);
    struct pl_cursor own = pl_cursor_at(event->sample.raw, OWN_TID_OFFSET);
    struct pl_cursor woken = pl_cursor_at(event->sample.raw, woken_tid_offset);
    bool is_interrupt = pl_cursor_u8(&flags) & (IN_HARD_INTERRUPT | IN_SOFT_INTERRUPT);
    uint32_t own_tid = pl_cursor_u32(&own);
    uint32_t woken_tid = pl_cursor_u32(&woken);
    if (own.failed || woken.failed)
        return NULL;
    /* A thread that is on its way out has given up its number. */
    if (own_tid != event->tid && event->tid != PL_NONE)
        PL_TRY_ALLOC(pl_map_put(&wakeups->tids_by_global_tid, own_tid, event->tid));
    if (wakeups->tids_by_global_tid.count)
        woken_tid = pl_map_get(&wakeups->tids_by_global_tid, woken_tid);
    uint32_t thread =
        woken_tid && woken_tid != PL_NONE ? pl_tracker_id(wakeups->tracker, woken_tid) : PL_NONE;
    if (thread == PL_NONE)
        return NULL;
    uint64_t wakeup[PL_STREAM_COLUMN_COUNT] = {
        [PL_STREAM_TIME] = row[PL_STREAM_TIME],
        [PL_STREAM_THREAD] = thread,
        [PL_STREAM_CPU] = row[PL_STREAM_CPU],
        [PL_STREAM_VALUE] = is_interrupt ? PL_NONE : row[PL_STREAM_THREAD],
        [PL_STREAM_STACK] = row[PL_STREAM_STACK],
    };
    return pl_writer_add_row(wakeups->writer, PL_STREAM_WAKEUPS, 0, wakeup);
}
