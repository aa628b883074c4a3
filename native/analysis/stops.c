/* A sighting is stamped after the look that it reports, and the process can move in between. So
 * it takes two with silence between them to make a stop. */
#include "analysis/stops.h"

void pl_stops_deinit(struct pl_stops *stops)
{
    pl_vector_deinit(&stops->watched);
    pl_map_deinit(&stops->watched_by_pid);
}

static struct pl_error *watch(struct pl_stops *stops, uint32_t pid,
                              struct pl_watched_process **process)
{
    const struct pl_map_slot *slot =
        pl_map_insert(&stops->watched_by_pid, pid, (uint32_t)stops->watched.count);
    PL_TRY_ALLOC(slot);
    if (slot->value == stops->watched.count)
        PL_TRY_ALLOC(
            pl_vector_push(&stops->watched, (struct pl_watched_process){pid, .stop = PL_NONE}));
    *process = &stops->watched.items[slot->value];
    return NULL;
}

static void stretch(struct pl_stops *stops, const struct pl_watched_process *process,
                    uint64_t time_ns)
{
    if (process->stop == PL_NONE)
        return;
    struct pl_report_stop *stop = &stops->model->stops.items[process->stop];
    const struct pl_last_activity *other = &stops->latest[stops->latest[0].pid == process->pid];
    stop->to_ns = time_ns;
    stop->others_ran = other->time_ns > stop->from_ns;
}

static void resume(struct pl_stops *stops, struct pl_watched_process *process, uint64_t time_ns)
{
    stretch(stops, process, time_ns);
    *process = (struct pl_watched_process){process->pid, .stop = PL_NONE};
}

struct pl_error *pl_stops_take_activity(struct pl_stops *stops, const struct pl_event *event,
                                        uint64_t time_ns)
{
    struct pl_watched_process *process;
    PL_TRY(watch(stops, event->pid, &process));
    resume(stops, process, time_ns);
    if (event->kind == PL_EVENT_SWITCH && event->switch_kind != PL_SWITCH_IN)
        process->left_ns = time_ns;
    if (stops->latest[0].pid != event->pid)
        stops->latest[1] = stops->latest[0];
    stops->latest[0] = (struct pl_last_activity){event->pid, time_ns};
    return NULL;
}

struct pl_error *pl_stops_take_sighting(struct pl_stops *stops, const struct pl_event *event,
                                        uint64_t time_ns, bool *has_begun)
{
    struct pl_watched_process *process;
    PL_TRY(watch(stops, event->pid, &process));
    *has_begun = event->is_held && process->sight_ns && process->stop == PL_NONE;
    if (!event->is_held) {
        /* It may still wait for a core, or the recording may have no switches. */
        if (process->sight_ns)
            resume(stops, process, time_ns);
        return NULL;
    }
    if (*has_begun) {
        struct pl_report_stop stop = {event->pid, .from_ns = process->left_ns ? process->left_ns
                                                                              : process->sight_ns};
        PL_TRY_ALLOC(pl_vector_push(&stops->model->stops, stop));
        process->stop = (uint32_t)stops->model->stops.count - 1;
    }
    process->sight_ns = time_ns;
    stretch(stops, process, time_ns);
    return NULL;
}

void pl_stops_finish(struct pl_stops *stops, uint64_t time_ns)
{
    for (size_t i = 0; i < stops->watched.count; i++)
        resume(stops, &stops->watched.items[i], time_ns);
}
