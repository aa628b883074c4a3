/* Feeds a sheet with a counter's readings, each by its class, or with samples. */
#include <string.h>

#include "query/spe/measures.h"
#include "query/timeline/feed.h"

enum {
    /* A delta reaches back in time, so its changes wait here to be put in order. */
    MAX_WAITING = 1 << 18,
    /* A level is overdue after this many of its last intervals, and at least a second. */
    OVERDUE_INTERVALS = 10,
};

/* A counter's readings on one core. Several at one time are the shares of several threads. */
struct history {
    bool has_begun;
    uint64_t previous_ns;
    uint64_t latest_ns;
    double level;
};

struct reading {
    uint64_t time_ns;
    uint32_t core;
    uint32_t lane;
    double value;
    bool is_selected;
};

struct readings {
    struct pl_feed *feed;
    struct history *histories; /* for each core slot */
    struct pl_span *covered;   /* for each lane */
    PL_VECTOR(struct pl_change) waiting;
    uint64_t settled_ns;
};

static void readings_deinit(struct readings *readings)
{
    pl_vector_deinit(&readings->waiting);
}

static void cover(struct readings *readings, uint32_t lane, struct pl_span span)
{
    struct pl_span *covered = &readings->covered[lane];
    covered->from_ns = PL_MIN(covered->from_ns, span.from_ns);
    covered->to_ns = PL_MAX(covered->to_ns, span.to_ns);
}

static struct pl_error *settle(struct readings *readings, size_t count)
{
    if (!count)
        return NULL;
    struct pl_change *changes = readings->waiting.items;
    pl_vector_sort_by_key(&readings->waiting);
    for (size_t index = 0; index < count; index++)
        PL_TRY(pl_draft_change(&readings->feed->draft, changes[index]));
    readings->settled_ns = changes[count - 1].time_ns;
    readings->waiting.count -= count;
    memmove(changes, changes + count, readings->waiting.count * sizeof *changes);
    return NULL;
}

static struct pl_error *take_delta(struct readings *readings, const struct reading *reading)
{
    struct history *history = &readings->histories[reading->core];
    if (reading->time_ns > history->latest_ns) {
        history->previous_ns = history->latest_ns;
        history->latest_ns = reading->time_ns;
    }
    /* A first reading of 0 marks when counting began. */
    if (!history->has_begun && reading->value == 0)
        history->previous_ns = reading->time_ns;
    history->has_begun = true;
    cover(readings, reading->lane, (struct pl_span){history->previous_ns, reading->time_ns + 1});
    if (!reading->is_selected || reading->value == 0)
        return NULL;
    uint64_t from_ns = PL_MAX(history->previous_ns, readings->settled_ns);
    struct pl_change end = {reading->time_ns, reading->lane, .amount = reading->value};
    if (from_ns < reading->time_ns) {
        double rate = reading->value / (double)(reading->time_ns - from_ns);
        PL_TRY_ALLOC(pl_vector_push(&readings->waiting,
                                    (struct pl_change){from_ns, reading->lane, 0, rate, 1}));
        end = (struct pl_change){reading->time_ns, reading->lane, 0, -rate, -1};
    }
    PL_TRY_ALLOC(pl_vector_push(&readings->waiting, end));
    return readings->waiting.count < MAX_WAITING ? NULL : settle(readings, MAX_WAITING / 2);
}

/* Adds a gap if the core's next reading should have come long before `time_ns`. */
static struct pl_error *check_overdue(struct readings *readings, uint32_t core, uint64_t time_ns)
{
    const struct history *history = &readings->histories[core];
    uint64_t interval_ns = history->latest_ns - history->previous_ns;
    uint64_t silence_ns = time_ns - history->latest_ns;
    /* A program writes its own counters only when they change. */
    const struct pl_feed *feed = readings->feed;
    if (feed->request->model->counters.items[feed->series->stream].is_from_program)
        return NULL;
    if (!interval_ns || silence_ns <= PL_NS_PER_SECOND ||
        silence_ns / OVERDUE_INTERVALS <= interval_ns)
        return NULL;
    return pl_draft_gap(&readings->feed->draft, pl_feed_core_lane(readings->feed, core),
                        (struct pl_span){history->latest_ns + interval_ns, time_ns});
}

static struct pl_error *take_level(struct readings *readings, const struct reading *reading)
{
    struct history *history = &readings->histories[reading->core];
    if (!reading->is_selected)
        return NULL;
    PL_TRY(check_overdue(readings, reading->core, reading->time_ns));
    struct pl_change change = {reading->time_ns, reading->lane, 0, reading->value - history->level,
                               !history->has_begun};
    *history = (struct history){true, history->has_begun ? history->latest_ns : reading->time_ns,
                                reading->time_ns, reading->value};
    cover(readings, reading->lane, (struct pl_span){reading->time_ns, UINT64_MAX});
    return pl_draft_change(&readings->feed->draft, change);
}

static struct pl_error *take_rows(void *context, const struct pl_batch *batch)
{
    struct readings *readings = context;
    struct pl_feed *feed = readings->feed;
    enum pl_series_kind kind = feed->series->kind;
    bool is_counted = kind == PL_SERIES_SAMPLES && !pl_stream_measure(feed->series->stream);
    for (size_t row = 0; row < batch->count; row++) {
        uint32_t core = pl_core_slot(batch->columns[PL_STREAM_CPU][row]);
        struct reading reading = {
            pl_feed_time(feed, batch->columns[PL_STREAM_TIME][row]),
            core,
            pl_feed_core_lane(feed, core),
            is_counted ? 1 : (double)(int64_t)batch->columns[PL_STREAM_VALUE][row],
            pl_feed_takes_thread(feed, batch->columns[PL_STREAM_THREAD][row]),
        };
        if (reading.lane == PL_NONE)
            continue;
        if (kind == PL_SERIES_DELTA)
            PL_TRY(take_delta(readings, &reading));
        else if (kind == PL_SERIES_LEVEL)
            PL_TRY(take_level(readings, &reading));
        else if (reading.is_selected)
            PL_TRY(pl_draft_change(&feed->draft, (struct pl_change){reading.time_ns, reading.lane,
                                                                    .amount = reading.value}));
    }
    return NULL;
}

struct pl_error *pl_feed_counter(struct pl_feed *feed)
{
    PL_CLEANUP(readings_deinit) struct readings readings = {.feed = feed};
    enum pl_series_kind kind = feed->series->kind;
    struct pl_draft *draft = &feed->draft;
    draft->averages = kind == PL_SERIES_LEVEL;
    PL_TRY_ARRAY(&feed->scratch, readings.histories, PL_CORE_SLOTS);
    PL_TRY_ARRAY(&feed->scratch, readings.covered, draft->owner_count);
    for (uint32_t lane = 0; lane < draft->owner_count; lane++)
        readings.covered[lane].from_ns = UINT64_MAX;
    PL_TRY(pl_feed_scan(feed, PL_STREAM_COUNTER, feed->series->stream, take_rows, &readings));
    PL_TRY(settle(&readings, readings.waiting.count));
    for (uint32_t core = 0; kind == PL_SERIES_LEVEL && core < PL_CORE_SLOTS; core++)
        PL_TRY(check_overdue(&readings, core, pl_duration_ns(feed->request->model)));
    for (uint32_t lane = 0; kind != PL_SERIES_INCIDENT && lane < draft->owner_count; lane++) {
        struct pl_span covered = readings.covered[lane];
        PL_TRY(pl_draft_gap(draft, lane, (struct pl_span){0, covered.from_ns}));
        PL_TRY(pl_draft_gap(draft, lane, (struct pl_span){covered.to_ns, UINT64_MAX}));
    }
    return NULL;
}

static struct pl_error *take_throttles(void *feed, const struct pl_batch *batch)
{
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t end_ns = pl_feed_time(feed, batch->columns[PL_STREAM_TIME][row]);
        uint64_t length_ns = PL_MIN(batch->columns[PL_STREAM_VALUE][row], end_ns);
        PL_TRY(pl_feed_gap(feed, pl_core_slot(batch->columns[PL_STREAM_CPU][row]),
                           (struct pl_span){end_ns - length_ns, end_ns}));
    }
    return NULL;
}

struct pl_error *pl_feed_samples(struct pl_feed *feed)
{
    PL_AUTO_VECTOR struct pl_losses losses = {0};
    PL_CLEANUP(readings_deinit) struct readings readings = {.feed = feed};
    PL_TRY(pl_feed_losses(feed, &losses));
    PL_TRY(pl_feed_scan(feed, PL_STREAM_THROTTLES, feed->series->stream, take_throttles, feed));
    return pl_feed_scan(feed, PL_STREAM_SAMPLES, feed->series->stream, take_rows, &readings);
}
