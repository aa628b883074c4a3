/* Turns perf's running totals into readings. */
#include "agent/counters/counting.h"

#include "base/clock.h"
#include "pathline/capture.h"

enum {
    INTERVAL_MS = 10,
    COST_SHARE = 10, /* with many threads, reading takes at most this part of the time */
    LONGEST_BACK_OFF_MS = 500,
    MOST_RUNNERS = 64,
    /* Two events are never read at the same instant, so a smaller shortfall is no multiplexing. */
    LEAST_SHORTFALL_NS = 1000000,
    SHORTFALL_SHARE = 50,
};

/* One event on one core. */
struct tally {
    struct pl_count first;
    struct pl_count last;   /* up to which it has been recorded */
    struct pl_count polled; /* and waiting for the commit */
    uint64_t seen_enabled_ns;
    bool is_polled;
    bool is_multiplexed;
};

struct runner {
    uint32_t pid;
    uint32_t tid;
    uint64_t ran_ns;
};

struct core {
    struct tally *tallies; /* for each event of the plan */
    uint32_t generation;
    struct runner current; /* or the last one */
    uint64_t since_ns;     /* 0 while none runs */
    struct runner runners[MOST_RUNNERS];
    uint32_t runner_count;
};

struct pl_counting {
    struct pl_sampler *sampler;
    struct pl_records *records;
    struct pl_arena arena;
    struct core *cores; /* null if nothing is counted */
    bool is_system_wide;
    bool has_begun;
    uint64_t read_ns; /* 0 when there is nothing to commit */
    uint64_t due_ns;
};

struct pl_error *pl_counting_create(struct pl_sampler *sampler, struct pl_records *records,
                                    struct pl_counting **counting)
{
    const struct pl_plan *plan = sampler->plan;
    struct pl_counting *created = *counting = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    *created = (struct pl_counting){sampler, records, .due_ns = UINT64_MAX,
                                    .is_system_wide = plan->settings->scope == PL_SCOPE_SYSTEM};
    bool counts = false;
    for (size_t i = 0; i < plan->events.count; i++)
        counts |= plan->events.items[i].role == PL_EVENT_FOR_COUNTING;
    if (!counts)
        return NULL;
    PL_TRY_ALLOC(created->cores =
                     pl_arena_allocate(&created->arena, sampler->core_count, sizeof(struct core)));
    for (uint32_t cpu = 0; cpu < sampler->core_count; cpu++) {
        struct core *core = &created->cores[cpu];
        core->current = (struct runner){PL_NONE, PL_NONE, 0};
        PL_TRY_ALLOC(core->tallies = pl_arena_allocate(&created->arena, plan->events.count,
                                                       sizeof(struct tally)));
    }
    return NULL;
}

void pl_counting_destroy(struct pl_counting *counting)
{
    if (counting)
        pl_arena_deinit(&counting->arena);
    free(counting);
}

/* A thread's event on one core is "enabled" wherever the thread runs. How long it could have
 * counted is how long the tracking event, which needs no slot, ran on that core. */
static void read_core(struct pl_counting *counting, uint32_t cpu)
{
    const struct pl_sampler *sampler = counting->sampler;
    const struct pl_plan *plan = sampler->plan;
    struct core *core = &counting->cores[cpu];
    if (core->generation != sampler->cores[cpu].generation)
        memset(core->tallies, 0, plan->events.count * sizeof *core->tallies);
    core->generation = sampler->cores[cpu].generation;
    struct pl_count clock = {0};
    if (!counting->is_system_wide)
        pl_sampler_read(sampler, cpu, PL_EVENT_FOR_TRACKING, &clock);
    for (uint32_t i = 0; i < plan->events.count; i++) {
        const struct pl_planned_event *event = &plan->events.items[i];
        struct tally *tally = &core->tallies[i];
        if (event->role != PL_EVENT_FOR_COUNTING ||
            !(tally->is_polled = pl_sampler_read(sampler, cpu, i, &tally->polled)))
            continue;
        if (!counting->is_system_wide && event->counter->kind != PL_KIND_UNCORE)
            tally->polled.enabled_ns = clock.running_ns;
        if (!counting->has_begun)
            tally->first = tally->last = tally->polled;
    }
}

void pl_counting_read(struct pl_counting *counting, bool is_forced)
{
    uint64_t before_ns = pl_clock_monotonic_ns();
    if (!counting->cores || (before_ns < counting->due_ns && !is_forced))
        return;
    for (uint32_t cpu = 0; cpu < counting->sampler->core_count; cpu++)
        read_core(counting, cpu);
    counting->has_begun = true;
    counting->read_ns = pl_clock_monotonic_ns();
    uint64_t back_off_ns =
        PL_MIN((counting->read_ns - before_ns) * COST_SHARE, LONGEST_BACK_OFF_MS * PL_NS_PER_MS);
    counting->due_ns = before_ns + PL_MAX(INTERVAL_MS * PL_NS_PER_MS, back_off_ns);
}

static uint64_t shortfall_ns(const struct tally *tally, const struct pl_count *now)
{
    uint64_t enabled_ns = now->enabled_ns - tally->first.enabled_ns;
    return enabled_ns - PL_MIN(enabled_ns, now->running_ns - tally->first.running_ns);
}

/* False if the count tells nothing new: it is older than the last, or had no slot since then. */
static bool advance(struct tally *tally, const struct pl_counter *counter,
                    const struct pl_count *now, uint64_t *difference)
{
    if (now->value < tally->last.value || now->running_ns < tally->last.running_ns ||
        now->enabled_ns < tally->seen_enabled_ns)
        return false;
    tally->seen_enabled_ns = now->enabled_ns;
    uint64_t enabled_ns = now->enabled_ns - tally->last.enabled_ns;
    uint64_t running_ns = now->running_ns - tally->last.running_ns;
    tally->is_multiplexed |=
        counter->kind != PL_KIND_KERNEL &&
        shortfall_ns(tally, now) >
            LEAST_SHORTFALL_NS + (now->enabled_ns - tally->first.enabled_ns) / SHORTFALL_SHARE;
    *difference = now->value - tally->last.value;
    if (tally->is_multiplexed && enabled_ns && !running_ns)
        return false;
    if (tally->is_multiplexed && running_ns)
        *difference = (uint64_t)((double)*difference * (double)enabled_ns / (double)running_ns);
    tally->last = *now;
    return true;
}

static void record(const struct pl_counting *counting, struct pl_event reading,
                   const struct runner *runner, uint64_t value)
{
    reading.pid = runner && value ? runner->pid : PL_NONE;
    reading.tid = runner && value ? runner->tid : PL_NONE;
    reading.counter.value = (int64_t)value;
    pl_records_put_reading(counting->records, &reading);
}

static void share_out(const struct pl_counting *counting, struct pl_event reading, uint64_t value)
{
    const struct core *core = &counting->cores[reading.cpu];
    uint64_t left_ns = 0;
    for (uint32_t i = 0; i < core->runner_count; i++)
        left_ns += core->runners[i].ran_ns;
    if (!left_ns || !value)
        record(counting, reading, &core->current, value);
    for (uint32_t i = 0; left_ns && value; i++) {
        const struct runner *runner = &core->runners[i];
        uint64_t share = runner->ran_ns == left_ns
                             ? value
                             : (uint64_t)((double)value * (double)runner->ran_ns / (double)left_ns);
        if (share)
            record(counting, reading, runner, share);
        value -= share;
        left_ns -= runner->ran_ns;
    }
}

/* Books the time that the current thread has run, up to `until_ns`. */
static void book(struct core *core, uint64_t until_ns)
{
    if (!core->since_ns || until_ns <= core->since_ns)
        return;
    uint32_t i = 0;
    while (i < core->runner_count && core->runners[i].tid != core->current.tid)
        i++;
    if (i == core->runner_count && i < MOST_RUNNERS)
        core->runners[core->runner_count++] = core->current;
    if (i < MOST_RUNNERS)
        core->runners[i].ran_ns += until_ns - core->since_ns;
    core->since_ns = until_ns;
}

/* The sample has the group's size, its two times, the leader's count and the counter's. */
static void take_reading_at_switch(struct pl_counting *counting, const struct pl_event *event)
{
    const struct pl_planned_event *counted =
        &counting->sampler->plan->events.items[event->source + 1];
    struct pl_cursor values = pl_cursor_at(event->sample.counts, sizeof(uint64_t));
    struct pl_count now;
    now.enabled_ns = pl_cursor_u64(&values);
    now.running_ns = pl_cursor_u64(&values);
    pl_cursor_skip(&values, sizeof(uint64_t));
    now.value = pl_cursor_u64(&values);
    struct core *core = &counting->cores[event->cpu];
    struct pl_event reading = *event;
    reading.counter.counter = counted->counter_index;
    /* A thread that leaves its core for the last time no longer has a number. */
    struct runner leaver =
        event->tid == PL_NONE ? core->current : (struct runner){event->pid, event->tid, 0};
    uint64_t value;
    if (!values.failed && core->generation == counting->sampler->cores[event->cpu].generation &&
        !pl_records_must_drop(counting->records, false) &&
        advance(&core->tallies[event->source + 1], counted->counter, &now, &value) && value)
        record(counting, reading, &leaver, value);
}

static void commit_core(struct pl_counting *counting, uint32_t cpu)
{
    const struct pl_plan *plan = counting->sampler->plan;
    struct core *core = &counting->cores[cpu];
    bool has_committed = false;
    for (uint32_t i = 0; i < plan->events.count; i++) {
        const struct pl_planned_event *event = &plan->events.items[i];
        struct tally *tally = &core->tallies[i];
        if (!tally->is_polled)
            continue;
        if (!has_committed && !counting->is_system_wide)
            book(core, counting->read_ns);
        has_committed = true;
        tally->is_polled = false;
        struct pl_event reading = {.time_ns = counting->read_ns, .cpu = cpu};
        reading.counter.counter = event->counter_index;
        uint64_t value;
        if (!advance(tally, event->counter, &tally->polled, &value))
            continue;
        if (event->counter->kind != PL_KIND_UNCORE) {
            share_out(counting, reading, value);
            continue;
        }
        if (CPU_COUNT(&event->counter->codes.items[0].cpus) == 1)
            reading.cpu = PL_NONE;
        record(counting, reading, NULL, value);
    }
    if (has_committed)
        core->runner_count = 0;
}

void pl_counting_take(struct pl_counting *counting, const struct pl_event *event)
{
    bool is_switch = event->kind == PL_EVENT_SWITCH;
    if (!counting->cores || event->cpu >= counting->sampler->core_count ||
        (!is_switch && event->kind != PL_EVENT_SAMPLE))
        return;
    struct core *core = &counting->cores[event->cpu];
    /* What was read belongs to those that ran before the reading, not to this one. */
    if (counting->read_ns && event->time_ns > counting->read_ns &&
        !pl_records_must_drop(counting->records, false))
        commit_core(counting, event->cpu);
    if (counting->sampler->plan->events.items[event->source].role == PL_EVENT_FOR_READING) {
        take_reading_at_switch(counting, event);
        return;
    }
    if (!counting->is_system_wide)
        book(core, event->time_ns);
    if (event->tid != PL_NONE)
        core->current = (struct runner){event->pid, event->tid, 0};
    core->since_ns = is_switch && event->switch_kind != PL_SWITCH_IN ? 0 : event->time_ns;
}

uint64_t pl_counting_commit(struct pl_counting *counting)
{
    /* While the host is behind, totals run on, and the next reading has all that was missed. */
    bool is_last = counting->records->link->status.is_finishing;
    if (counting->read_ns && (is_last || !pl_records_must_drop(counting->records, false))) {
        for (uint32_t cpu = 0; cpu < counting->sampler->core_count; cpu++)
            commit_core(counting, cpu);
    }
    counting->read_ns = 0;
    return counting->due_ns;
}

void pl_counting_explain(const struct pl_counting *counting)
{
    const struct pl_plan *plan = counting->sampler->plan;
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (uint32_t i = 0; counting->cores && i < plan->events.count; i++) {
        double enabled_ns = 0;
        double missed_ns = 0;
        for (uint32_t cpu = 0; cpu < counting->sampler->core_count; cpu++) {
            const struct tally *tally = &counting->cores[cpu].tallies[i];
            enabled_ns += (double)(tally->polled.enabled_ns - tally->first.enabled_ns);
            missed_ns += tally->is_multiplexed ? (double)shortfall_ns(tally, &tally->polled) : 0;
        }
        if (missed_ns * SHORTFALL_SHARE > enabled_ns)
            pl_buffer_print(&names, "%s%s %.0f%%", names.size ? ", " : "",
                            plan->events.items[i].name, 100 * (1 - missed_ns / enabled_ns));
    }
    if (names.size)
        pl_link_warn(
            counting->records->link,
            "for exact counts, choose no more than the slots that `pathline counters` shows",
            "counters had to share the PMU, and are scaled up from the part of the time "
            "that they counted: %s",
            pl_buffer_text(&names));
}
