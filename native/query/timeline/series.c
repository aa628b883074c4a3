/* Lists a report's series. */
#include "query/timeline/series.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/text.h"
#include "query/spe/measures.h"
#include "source/recording.h"

/* Adds it, and learns from the index of segments whether its rows name cores and threads. Returns
 * whether it has any rows. */
static bool add(const struct pl_request *request, struct pl_catalogue *catalogue,
                enum pl_stream_kind kind, struct pl_series series)
{
    const struct pl_reader *reader = request->report->reader;
    bool has_rows = false;
    for (size_t index = 0; index < reader->segments.count; index++) {
        const struct pl_segment *segment = &reader->segments.items[index];
        if (segment->kind != kind || segment->stream != series.stream)
            continue;
        has_rows = true;
        series.has_cores |= segment->columns[PL_STREAM_CPU].base != PL_NONE;
        series.has_threads |= segment->columns[PL_STREAM_THREAD].base != PL_NONE;
    }
    if (has_rows || kind != PL_STREAM_SWITCHES)
        catalogue->items[catalogue->count++] = series;
    return has_rows;
}

static enum pl_series_kind kind_of(const struct pl_report_counter *counter)
{
    if (counter->counter_class == PL_COUNTER_DELTA)
        return PL_SERIES_DELTA;
    return counter->counter_class == PL_COUNTER_INCIDENT ? PL_SERIES_INCIDENT : PL_SERIES_LEVEL;
}

static const enum pl_measure_id CHARTED[] = {
    PL_MEASURE_LOADS,      PL_MEASURE_STORES,   PL_MEASURE_BRANCHES,      PL_MEASURE_MISPREDICTED,
    PL_MEASURE_L1D_ACCESS, PL_MEASURE_L1D_MISS, PL_MEASURE_LLC_ACCESS,    PL_MEASURE_LLC_MISS,
    PL_MEASURE_TLB_ACCESS, PL_MEASURE_TLB_MISS, PL_MEASURE_TOTAL_LATENCY,
};

/* Adds what an SPE source measures. Its samples are the catalogue's last series. */
static struct pl_error *add_measures(struct pl_request *request, struct pl_catalogue *catalogue)
{
    const struct pl_series samples = catalogue->items[catalogue->count - 1];
    const char *source = request->model->sources.items[samples.stream].name;
    for (size_t index = 0; index < PL_COUNT_OF(CHARTED); index++) {
        const struct pl_measure *measure = &pl_measures[CHARTED[index]];
        struct pl_series part = samples;
        part.name = pl_arena_format(&request->arena, "%s:%s", source, measure->name);
        part.title = pl_arena_format(&request->arena, "SPE: %s", measure->title);
        part.unit = measure->mask ? "samples" : "cycles";
        part.stream = pl_measured_stream(samples.stream, CHARTED[index]);
        PL_TRY_ALLOC(part.name && part.title);
        catalogue->items[catalogue->count++] = part;
    }
    return NULL;
}

struct pl_error *pl_catalogue_make(struct pl_request *request, struct pl_catalogue *catalogue)
{
    static const struct pl_series activity = {"activity", "CPU activity", "%", PL_SERIES_ACTIVITY,
                                              .scale = 100};
    static const struct pl_series contention = {"contention", "CPU contention", "threads",
                                                PL_SERIES_CONTENTION, .scale = 1};
    const struct pl_model *model = request->model;
    *catalogue = (struct pl_catalogue){0};
    PL_TRY_ARRAY(&request->arena, catalogue->items,
                 2 + model->sources.count * (1 + PL_COUNT_OF(CHARTED)) + model->counters.count);
    if (add(request, catalogue, PL_STREAM_SWITCHES, activity))
        catalogue->activity = catalogue->items;
    add(request, catalogue, PL_STREAM_SWITCHES, contention);
    for (uint32_t source = 0; source < model->sources.count; source++) {
        const char *name = model->sources.items[source].name;
        struct pl_series series = {pl_arena_format(&request->arena, "samples:%s", name),
                                   pl_arena_format(&request->arena, "Samples of %s", name),
                                   "samples",
                                   PL_SERIES_SAMPLES,
                                   source,
                                   .scale = 1};
        PL_TRY_ALLOC(series.name && series.title);
        add(request, catalogue, PL_STREAM_SAMPLES, series);
        if (pl_source_has_operations(model, source))
            PL_TRY(add_measures(request, catalogue));
    }
    for (uint32_t index = 0; index < model->counters.count; index++) {
        const struct pl_report_counter *counter = &model->counters.items[index];
        add(request, catalogue, PL_STREAM_COUNTER,
            (struct pl_series){counter->name, counter->title, counter->unit, kind_of(counter),
                               index, .scale = counter->scale});
    }
    return NULL;
}

static bool is_alike(const char *left, const char *right)
{
    const char *const punctuation = " -_.:/";
    for (;; left++, right++) {
        left += strspn(left, punctuation);
        right += strspn(right, punctuation);
        if (!*left || tolower((unsigned char)*left) != tolower((unsigned char)*right))
            return !*left && !*right;
    }
}

const struct pl_series *pl_catalogue_find(const struct pl_catalogue *catalogue, const char *name,
                                          bool *is_ambiguous)
{
    const struct pl_series *end = catalogue->items + catalogue->count;
    *is_ambiguous = false;
    for (const struct pl_series *series = catalogue->items; series < end; series++) {
        if (pl_equals(series->name, name))
            return series;
    }
    const struct pl_series *found = NULL;
    for (int by_title = 0; by_title <= 1 && !found && *name; by_title++) {
        for (const struct pl_series *series = catalogue->items; series < end; series++) {
            if (strchr(name, '*') && fnmatch(name, series->name, 0) == 0)
                return series;
            if (is_alike(by_title ? series->title : series->name, name)) {
                *is_ambiguous |= found != NULL;
                found = series;
            }
        }
    }
    return *is_ambiguous ? NULL : found;
}

bool pl_series_is_apportioned(const struct pl_catalogue *catalogue, const struct pl_series *series)
{
    return catalogue->activity && !series->has_threads &&
           (pl_equals(series->unit, "W") || pl_equals(series->unit, "J"));
}
