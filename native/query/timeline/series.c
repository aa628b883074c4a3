/* Lists a report's series. */
#include "query/timeline/series.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/text.h"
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

struct pl_error *pl_catalogue_make(struct pl_request *request, struct pl_catalogue *catalogue)
{
    static const struct pl_series activity = {"activity", "CPU activity", "%", PL_SERIES_ACTIVITY,
                                              .scale = 100};
    static const struct pl_series contention = {"contention", "Threads waiting for a core",
                                                "threads", PL_SERIES_CONTENTION, .scale = 1};
    const struct pl_model *model = request->model;
    *catalogue = (struct pl_catalogue){0};
    PL_TRY_ARRAY(&request->arena, catalogue->items,
                 2 + model->sources.count + model->counters.count);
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
