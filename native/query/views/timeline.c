/* The views `series` and `timeline`: what can be charted, and its bins. */
#include "query/table.h"
#include "query/timeline/expression.h"
#include "query/views.h"

struct pl_error *pl_view_series(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"series", PL_FORMAT_TEXT},      {"reference", PL_FORMAT_TEXT},
        {"title", PL_FORMAT_TEXT},       {"unit", PL_FORMAT_TEXT},
        {"class", PL_FORMAT_TEXT},       {"has_cores", PL_FORMAT_FLAG},
        {"has_threads", PL_FORMAT_FLAG}, {"is_apportioned", PL_FORMAT_FLAG},
    };
    static const char *const classes[] = {
        [PL_SERIES_DELTA] = "delta",       [PL_SERIES_LEVEL] = "absolute",
        [PL_SERIES_INCIDENT] = "incident", [PL_SERIES_SAMPLES] = "incident",
        [PL_SERIES_ACTIVITY] = "absolute", [PL_SERIES_CONTENTION] = "absolute",
    };
    struct pl_catalogue catalogue;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_catalogue_make(request, &catalogue));
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < catalogue.count; index++) {
        const struct pl_series *series = &catalogue.items[index];
        if (!pl_request_matches(request, series->name) &&
            !pl_request_matches(request, series->title))
            continue;
        const char *reference = pl_expression_reference(&request->arena, series->name);
        PL_TRY_ALLOC(reference);
        pl_table_put_text(table, series->name);
        pl_table_put_text(table, reference);
        pl_table_put_text(table, series->title);
        pl_table_put_lasting_text(table, series->unit);
        pl_table_put_lasting_text(table, classes[series->kind]);
        pl_table_put_integer(table, series->has_cores);
        pl_table_put_integer(table, series->has_threads);
        pl_table_put_integer(table, pl_series_is_apportioned(&catalogue, series));
    }
    return pl_table_finish(&table, result);
}

struct timeline {
    struct pl_viewport viewport;
    struct pl_table *table;
    struct pl_bin *selected;
    struct pl_bin *total; /* the same array, unless threads are selected */
    size_t row_count;
};

static void put_bins(const struct timeline *timeline, const char *name, const char *unit,
                     uint32_t core)
{
    struct pl_table *table = timeline->table;
    for (uint32_t index = 0; index < timeline->viewport.bin_count; index++) {
        struct pl_span span = pl_viewport_bin(&timeline->viewport, index);
        const struct pl_bin *bin = &timeline->selected[index];
        pl_table_put_lasting_text(table, name);
        pl_table_put_lasting_text(table, unit);
        pl_table_put_id(table, core);
        pl_table_put_real(table, pl_seconds(span.from_ns));
        pl_table_put_real(table, pl_seconds(span.to_ns - span.from_ns));
        pl_table_put_real(table, bin->value);
        pl_table_put_real(table, bin->mean);
        pl_table_put_real(table, bin->minimum);
        pl_table_put_real(table, bin->maximum);
        pl_table_put_real(table, timeline->total[index].value);
        pl_table_put_real(table, timeline->total[index].mean);
        pl_table_put_real(table, 100 * bin->known);
        pl_table_put_real(table, pl_seconds(bin->blur_ns));
    }
}

static struct pl_error *put_series(struct timeline *timeline, const char *text)
{
    const struct pl_viewport *viewport = &timeline->viewport;
    struct pl_expression expression;
    PL_TRY(pl_expression_compile(viewport, text, &expression));
    const struct pl_series *series = pl_expression_series(&expression);
    bool is_split = pl_request_has(viewport->request, PL_QUERY_BY_CORE) && expression.has_cores;
    const char *name = pl_table_keep_text(timeline->table, text);
    PL_TRY_ALLOC(name);
    for (uint32_t run = 0; run < (is_split ? viewport->core_count : 1); run++)
        PL_TRY(pl_viewport_count_rows(viewport, &timeline->row_count));
    for (uint32_t turn = 0; turn < (is_split ? pl_core_count(viewport->request->model) : 1);
         turn++) {
        uint32_t core = is_split ? turn : PL_NONE;
        if (is_split && viewport->has_core && !viewport->has_core[core])
            continue;
        PL_TRY(pl_expression_read(viewport, &expression, core, false, timeline->selected));
        PL_TRY(pl_expression_add_peaks(viewport, text, &expression, core, timeline->selected));
        if (timeline->total != timeline->selected)
            PL_TRY(pl_expression_read(viewport, &expression, core, true, timeline->total));
        put_bins(timeline, name, series ? series->unit : "", core);
    }
    return NULL;
}

struct pl_error *pl_view_timeline(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"series", PL_FORMAT_TEXT},      {"unit", PL_FORMAT_TEXT},
        {"cpu", PL_FORMAT_NUMBER},       {"time", PL_FORMAT_SECONDS},
        {"duration", PL_FORMAT_SECONDS}, {"value", PL_FORMAT_REAL},
        {"mean", PL_FORMAT_REAL},        {"minimum", PL_FORMAT_REAL},
        {"maximum", PL_FORMAT_REAL},     {"total", PL_FORMAT_REAL},
        {"total_mean", PL_FORMAT_REAL},  {"known_percent", PL_FORMAT_PERCENT},
        {"blur", PL_FORMAT_SECONDS},
    };
    const struct pl_query *query = &request->query;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    struct timeline timeline = {.table = table};
    const struct pl_viewport *viewport = &timeline.viewport;
    PL_TRY(pl_viewport_init(&timeline.viewport, request));
    PL_TRY_ARRAY(&request->arena, timeline.selected, viewport->bin_count);
    timeline.total = timeline.selected;
    if (viewport->has_thread)
        PL_TRY_ARRAY(&request->arena, timeline.total, viewport->bin_count);
    for (uint32_t index = 0; index < query->series_count; index++)
        PL_TRY(put_series(&timeline, query->series[index]));
    for (size_t index = 0; !query->series_count && index < viewport->catalogue.count; index++) {
        if (pl_request_matches(request, viewport->catalogue.items[index].name))
            PL_TRY(put_series(&timeline, viewport->catalogue.items[index].name));
    }
    return pl_table_finish(&table, result);
}
