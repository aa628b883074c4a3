/* What a report can chart: its counters, its samples, and what follows from its switches. */
#ifndef PL_QUERY_TIMELINE_SERIES_H
#define PL_QUERY_TIMELINE_SERIES_H

#include "query/request.h"

enum pl_series_kind {
    PL_SERIES_DELTA,
    PL_SERIES_LEVEL,
    PL_SERIES_INCIDENT,
    PL_SERIES_SAMPLES,
    PL_SERIES_ACTIVITY,
    PL_SERIES_CONTENTION,
    PL_SERIES_STATES, /* of threads; it is in no catalogue */
};

struct pl_series {
    const char *name;
    const char *title;
    const char *unit;
    enum pl_series_kind kind;
    uint32_t stream;
    double scale;
    bool has_cores;
    bool has_threads;
};

struct pl_catalogue {
    struct pl_series *items;
    size_t count;
    const struct pl_series *activity; /* null without switches */
};

/* It lasts as long as the request. */
struct pl_error *pl_catalogue_make(struct pl_request *request, struct pl_catalogue *catalogue);
/* Tries the exact name, then names and then titles whatever their case and punctuation. With a `*`
 * it takes the first name that fits. Null if none fits, or several. */
const struct pl_series *pl_catalogue_find(const struct pl_catalogue *catalogue, const char *name,
                                          bool *is_ambiguous);

/* Whether its bins are summed; those of the others are averaged. */
static inline bool pl_series_is_amount(const struct pl_series *series)
{
    return series->kind == PL_SERIES_DELTA || series->kind == PL_SERIES_INCIDENT ||
           series->kind == PL_SERIES_SAMPLES;
}

/* Whether a selection of threads gets a part of it by their busy time. */
bool pl_series_is_apportioned(const struct pl_catalogue *catalogue, const struct pl_series *series);

/* The idle task is not, nor is a thread that has given up its number on its way out. */
static inline bool pl_thread_is_real(const struct pl_report_thread *thread)
{
    return thread->tid != 0 && thread->tid != PL_NONE;
}

static inline uint64_t pl_duration_ns(const struct pl_model *model)
{
    return model->info.end_ns - PL_MIN(model->info.start_ns, model->info.end_ns);
}

static inline uint32_t pl_core_count(const struct pl_model *model)
{
    return PL_MAX(1, PL_MIN(model->info.cpu_count, (uint32_t)PL_MAX_CPUS));
}

#endif
