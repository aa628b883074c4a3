/* Follows each thread's state through the context switches, and feeds a sheet with it.
 *
 * No switch tells of a thread that is on a core when the recording starts, and one may be lost or
 * missing at its end. There its first and last samples stand in.
 */
#include "query/timeline/feed.h"
#include "source/recording.h"
#include "wire/event.h"

enum state {
    ABSENT,
    RUNNING,
    WAITING,
    BLOCKED,
};

struct thread {
    enum state state;
    uint32_t core;
    bool has_exited;
    bool has_samples;
    bool has_switches;
    bool ends_on_core; /* its last switch is one in */
    uint32_t first_sample_core;
    uint64_t first_sample_ns;
    uint64_t first_switch_ns;
    uint64_t last_seen_ns;
};

struct core {
    uint32_t thread;  /* the one that runs on it, or PL_NONE */
    bool is_in_doubt; /* it has lost records since its last switch */
    uint64_t doubt_ns;
};

/* A switch that the samples imply. */
struct implied {
    uint64_t time_ns;
    uint32_t thread;
    enum state state;
};

struct schedule {
    struct pl_feed *feed;
    const struct pl_model *model;
    struct thread *threads;
    struct core *cores;
    bool has_samples;
    PL_VECTOR(struct implied) implied;
    size_t next_implied;
    struct pl_losses losses;
    size_t next_loss;
};

static void schedule_deinit(struct schedule *schedule)
{
    pl_vector_deinit(&schedule->implied);
    pl_vector_deinit(&schedule->losses.list);
}

/* Adds the thread to the lane of its state, or with a `sign` of -1 takes it out. */
static struct pl_error *count(struct schedule *schedule, uint32_t id, uint64_t time_ns, int sign)
{
    struct pl_feed *feed = schedule->feed;
    const struct thread *thread = &schedule->threads[id];
    uint64_t key = pl_feed_core_lane(feed, thread->core);
    if (thread->state == ABSENT || key == PL_NONE || !pl_feed_takes_thread(feed, id))
        return NULL;
    if (feed->series->kind == PL_SERIES_STATES) {
        const uint32_t lanes[] = {
            [RUNNING] = thread->core, [WAITING] = PL_LANE_WAITING, [BLOCKED] = PL_LANE_BLOCKED};
        uint32_t process = schedule->model->threads.items[id].process;
        key = pl_pair(feed->split == PL_SPLIT_THREADS ? id : process, lanes[thread->state]);
    } else if (thread->state != (feed->series->kind == PL_SERIES_ACTIVITY ? RUNNING : WAITING)) {
        return NULL;
    }
    return pl_draft_change(&feed->draft, (struct pl_change){time_ns, key, 0, sign, sign});
}

static struct pl_error *move(struct schedule *schedule, uint32_t id, uint64_t time_ns,
                             enum state state, uint32_t core)
{
    struct thread *thread = &schedule->threads[id];
    PL_TRY(count(schedule, id, time_ns, -1));
    if (schedule->cores[thread->core].thread == id)
        schedule->cores[thread->core].thread = PL_NONE;
    thread->state = state;
    thread->core = core;
    if (state == RUNNING && core != PL_UNKNOWN_CORE)
        schedule->cores[core].thread = id;
    return count(schedule, id, time_ns, 1);
}

/* Whichever other thread seemed to run on the core does not. */
static struct pl_error *vacate(struct schedule *schedule, uint32_t core, uint32_t except,
                               uint64_t time_ns)
{
    uint32_t holder = schedule->cores[core].thread;
    return holder == PL_NONE || holder == except ? NULL
                                                 : move(schedule, holder, time_ns, ABSENT, core);
}

static struct pl_error *catch_up(struct schedule *schedule, uint64_t until_ns)
{
    for (; schedule->next_loss < schedule->losses.list.count; schedule->next_loss++) {
        const struct pl_loss *loss = &schedule->losses.list.items[schedule->next_loss];
        struct core *core = &schedule->cores[loss->core];
        if (loss->to_ns > until_ns)
            break;
        if (!core->is_in_doubt)
            *core = (struct core){core->thread, true, loss->to_ns};
    }
    for (; schedule->next_implied < schedule->implied.count; schedule->next_implied++) {
        const struct implied *implied = &schedule->implied.items[schedule->next_implied];
        uint32_t core = schedule->threads[implied->thread].first_sample_core;
        if (implied->time_ns >= until_ns)
            break;
        if (implied->state == RUNNING)
            PL_TRY(vacate(schedule, core, implied->thread, implied->time_ns));
        PL_TRY(move(schedule, implied->thread, implied->time_ns, implied->state, core));
    }
    return NULL;
}

static struct pl_error *take_switch(struct schedule *schedule, uint64_t time_ns, uint32_t id,
                                    uint32_t core_id, uint64_t kind)
{
    struct core *core = &schedule->cores[core_id];
    struct thread *thread = &schedule->threads[id];
    PL_TRY(catch_up(schedule, time_ns));
    /* If a switch was among the lost records, the core has been unknown ever since. */
    uint32_t expected =
        kind != PL_SWITCH_IN && pl_thread_is_real(&schedule->model->threads.items[id]) ? id
                                                                                       : PL_NONE;
    if (core->is_in_doubt && core->thread != expected && core_id != PL_UNKNOWN_CORE)
        PL_TRY(pl_feed_gap(schedule->feed, core_id, (struct pl_span){core->doubt_ns, time_ns}));
    core->is_in_doubt = false;
    PL_TRY(vacate(schedule, core_id, id, time_ns));
    if (!pl_thread_is_real(&schedule->model->threads.items[id]))
        return NULL;
    thread->has_exited |= kind == PL_SWITCH_EXIT;
    enum state state = thread->has_exited ? ABSENT : BLOCKED;
    if (kind == PL_SWITCH_IN || kind == PL_SWITCH_OUT_PREEMPTED)
        state = kind == PL_SWITCH_IN ? RUNNING : WAITING;
    return move(schedule, id, time_ns, state, core_id);
}

static struct pl_error *take_switches(void *context, const struct pl_batch *batch)
{
    struct schedule *schedule = context;
    uint64_t *const *columns = batch->columns;
    for (size_t row = 0; row < batch->count; row++)
        PL_TRY(take_switch(schedule, pl_feed_time(schedule->feed, columns[PL_STREAM_TIME][row]),
                           (uint32_t)columns[PL_STREAM_THREAD][row],
                           pl_core_slot(columns[PL_STREAM_CPU][row]),
                           columns[PL_STREAM_VALUE][row]));
    return NULL;
}

static struct pl_error *survey_switches(void *context, const struct pl_batch *batch)
{
    struct schedule *schedule = context;
    for (size_t row = 0; row < batch->count; row++) {
        struct thread *thread = &schedule->threads[batch->columns[PL_STREAM_THREAD][row]];
        thread->last_seen_ns = pl_feed_time(schedule->feed, batch->columns[PL_STREAM_TIME][row]);
        if (!thread->has_switches)
            thread->first_switch_ns = thread->last_seen_ns;
        thread->has_switches = true;
        thread->ends_on_core = batch->columns[PL_STREAM_VALUE][row] == PL_SWITCH_IN;
    }
    return NULL;
}

static struct pl_error *survey_samples(void *context, const struct pl_batch *batch)
{
    struct schedule *schedule = context;
    schedule->has_samples |= batch->count > 0;
    for (size_t row = 0; row < batch->count; row++) {
        struct thread *thread = &schedule->threads[batch->columns[PL_STREAM_THREAD][row]];
        uint64_t time_ns = pl_feed_time(schedule->feed, batch->columns[PL_STREAM_TIME][row]);
        if (!thread->has_samples || time_ns < thread->first_sample_ns) {
            thread->first_sample_ns = time_ns;
            thread->first_sample_core = pl_core_slot(batch->columns[PL_STREAM_CPU][row]);
        }
        thread->has_samples = true;
        thread->last_seen_ns = PL_MAX(thread->last_seen_ns, time_ns);
    }
    return NULL;
}

static struct pl_error *imply_switches(struct schedule *schedule)
{
    const struct pl_model *model = schedule->model;
    PL_TRY(pl_feed_scan(schedule->feed, PL_STREAM_SWITCHES, 0, survey_switches, schedule));
    for (uint32_t source = 0; source < model->sources.count; source++) {
        if (model->sources.items[source].kind != PL_DATA_SOURCE_OFF_CPU)
            PL_TRY(
                pl_feed_scan(schedule->feed, PL_STREAM_SAMPLES, source, survey_samples, schedule));
    }
    for (uint32_t id = 0; id < model->threads.count; id++) {
        const struct thread *thread = &schedule->threads[id];
        if (!pl_thread_is_real(&schedule->model->threads.items[id]))
            continue;
        if (thread->has_samples &&
            (!thread->has_switches || thread->first_sample_ns < thread->first_switch_ns))
            PL_TRY_ALLOC(pl_vector_push(&schedule->implied,
                                        (struct implied){thread->first_sample_ns, id, RUNNING}));
        if (schedule->has_samples && (thread->ends_on_core || !thread->has_switches))
            PL_TRY_ALLOC(pl_vector_push(&schedule->implied,
                                        (struct implied){thread->last_seen_ns, id, ABSENT}));
    }
    pl_vector_sort_by_key(&schedule->implied);
    return NULL;
}

struct pl_error *pl_feed_schedule(struct pl_feed *feed)
{
    PL_CLEANUP(schedule_deinit)
    struct schedule schedule = {.feed = feed, .model = feed->request->model};
    PL_TRY_ARRAY(&feed->scratch, schedule.threads, schedule.model->threads.count);
    PL_TRY_ARRAY(&feed->scratch, schedule.cores, PL_CORE_SLOTS);
    for (uint32_t core = 0; core < PL_CORE_SLOTS; core++)
        schedule.cores[core].thread = PL_NONE;
    PL_TRY(pl_feed_losses(feed, &schedule.losses));
    PL_TRY(imply_switches(&schedule));
    PL_TRY(pl_feed_scan(feed, PL_STREAM_SWITCHES, 0, take_switches, &schedule));
    return catch_up(&schedule, UINT64_MAX);
}
