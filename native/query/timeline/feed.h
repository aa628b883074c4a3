/* Turns a report's events into the changes and gaps of a sheet. */
#ifndef PL_QUERY_TIMELINE_FEED_H
#define PL_QUERY_TIMELINE_FEED_H

#include "query/scan.h"
#include "query/timeline/series.h"
#include "query/timeline/sheet.h"

/* What a sheet's lanes are. */
enum pl_split {
    PL_SPLIT_NONE,  /* one, with the key 0 */
    PL_SPLIT_CORES, /* the key is the core */
    /* For PL_SERIES_STATES. The key pairs a thread or process with the core that it runs on, or
     * else with one of the states below. */
    PL_SPLIT_THREADS,
    PL_SPLIT_PROCESSES,
};

enum {
    PL_UNKNOWN_CORE = PL_MAX_CPUS,
    PL_CORE_SLOTS,
    PL_LANE_WAITING = PL_CORE_SLOTS,
    PL_LANE_BLOCKED,
};

struct pl_feed {
    const struct pl_request *request; /* selects everything, and is only for scanning */
    const struct pl_series *series;
    enum pl_split split;
    const bool *has_thread; /* null for all */
    const bool *has_core;   /* for each core slot; null for all */
    struct pl_arena scratch;
    struct pl_draft draft;
};

static inline uint32_t pl_core_slot(uint64_t cpu)
{
    return cpu < PL_MAX_CPUS ? (uint32_t)cpu : PL_UNKNOWN_CORE;
}

/* An event at the very end counts for the last nanosecond, so that a bin holds it. */
static inline uint64_t pl_feed_time(const struct pl_feed *feed, uint64_t event_ns)
{
    const struct pl_model *model = feed->request->model;
    return PL_MIN(event_ns - PL_MIN(event_ns, model->info.start_ns), pl_duration_ns(model) - 1);
}

/* The lane, and the owner of gaps, for what happens on a core; PL_NONE if it is left out. */
static inline uint32_t pl_feed_core_lane(const struct pl_feed *feed, uint32_t core)
{
    if (feed->split == PL_SPLIT_CORES)
        return core < feed->draft.owner_count ? core : PL_NONE;
    return !feed->has_core || feed->has_core[core] ? 0 : PL_NONE;
}

static inline bool pl_feed_takes_thread(const struct pl_feed *feed, uint64_t thread)
{
    return !feed->has_thread || (thread != PL_NONE && feed->has_thread[thread]);
}

/* Scans a stream's times, threads, cores and values. */
static inline struct pl_error *pl_feed_scan(const struct pl_feed *feed, enum pl_stream_kind kind,
                                            uint32_t stream, pl_batch_visitor *visit, void *context)
{
    const unsigned columns = PL_COLUMN_BIT(PL_STREAM_TIME) | PL_COLUMN_BIT(PL_STREAM_THREAD) |
                             PL_COLUMN_BIT(PL_STREAM_CPU) | PL_COLUMN_BIT(PL_STREAM_VALUE);
    return pl_scan(feed->request, kind, stream, columns, visit, context);
}

struct pl_error *pl_feed_counter(struct pl_feed *feed);
struct pl_error *pl_feed_samples(struct pl_feed *feed);
struct pl_error *pl_feed_schedule(struct pl_feed *feed);

/* Records were dropped between the last one that a core kept and the notice of their loss. */
struct pl_loss {
    uint64_t to_ns;
    uint64_t from_ns;
    uint32_t core;
};

struct pl_losses {
    PL_VECTOR(struct pl_loss) list; /* in order of to_ns */
};

/* Finds the losses, which the caller frees, and adds their gaps. */
struct pl_error *pl_feed_losses(struct pl_feed *feed, struct pl_losses *losses);
/* A gap on the unknown core is one on every core. */
struct pl_error *pl_feed_gap(struct pl_feed *feed, uint32_t core, struct pl_span span);

#endif
