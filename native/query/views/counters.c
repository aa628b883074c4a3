/* The views `counters` and `readings`: the readings as they were recorded. */
#include <math.h>

#include "query/scan.h"
#include "query/table.h"
#include "query/views.h"
#include "source/recording.h"

struct statistics {
    double scale;
    uint64_t readings;
    double sum;
    double minimum;
    double maximum;
};

static double scaled(uint64_t stored, double scale)
{
    return (double)(int64_t)stored * scale;
}

static struct pl_error *add_to_statistics(void *context, const struct pl_batch *batch)
{
    struct statistics *statistics = context;
    for (size_t row = 0; row < batch->count; row++) {
        double value = scaled(batch->columns[PL_STREAM_VALUE][row], statistics->scale);
        statistics->sum += value;
        statistics->minimum = fmin(statistics->minimum, value);
        statistics->maximum = fmax(statistics->maximum, value);
    }
    statistics->readings += batch->count;
    return NULL;
}

static const char *class_name(uint32_t counter_class)
{
    static const char *const names[] = {
        [PL_COUNTER_DELTA] = "delta",
        [PL_COUNTER_ABSOLUTE] = "absolute",
        [PL_COUNTER_INCIDENT] = "incident",
    };
    return counter_class < PL_COUNT_OF(names) ? names[counter_class] : "unknown";
}

struct pl_error *pl_view_counters(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"counter", PL_FORMAT_TEXT}, {"title", PL_FORMAT_TEXT},     {"unit", PL_FORMAT_TEXT},
        {"class", PL_FORMAT_TEXT},   {"readings", PL_FORMAT_COUNT}, {"sum", PL_FORMAT_REAL},
        {"minimum", PL_FORMAT_REAL}, {"maximum", PL_FORMAT_REAL},   {"mean", PL_FORMAT_REAL},
    };
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (uint32_t index = 0; index < request->model->counters.count; index++) {
        const struct pl_report_counter *counter = &request->model->counters.items[index];
        if (!pl_request_matches(request, counter->name))
            continue;
        struct statistics found = {.scale = counter->scale, .minimum = NAN, .maximum = NAN};
        PL_TRY(pl_scan(request, PL_STREAM_COUNTER, index, PL_COLUMN_BIT(PL_STREAM_VALUE),
                       add_to_statistics, &found));
        pl_table_put_lasting_text(table, counter->name);
        pl_table_put_lasting_text(table, counter->title);
        pl_table_put_lasting_text(table, counter->unit);
        pl_table_put_lasting_text(table, class_name(counter->counter_class));
        pl_table_put_unsigned(table, found.readings);
        pl_table_put_real(table, counter->counter_class == PL_COUNTER_ABSOLUTE ? NAN : found.sum);
        pl_table_put_real(table, found.minimum);
        pl_table_put_real(table, found.maximum);
        pl_table_put_real(table, found.readings ? found.sum / (double)found.readings : NAN);
    }
    return pl_table_finish(&table, result);
}

struct readings {
    const struct pl_model *model;
    const struct pl_report_counter *counter;
    struct pl_table *table;
};

static struct pl_error *put_readings(void *context, const struct pl_batch *batch)
{
    const struct readings *readings = context;
    const struct pl_model *model = readings->model;
    for (size_t row = 0; row < batch->count; row++) {
        int64_t time_ns = (int64_t)(batch->columns[PL_STREAM_TIME][row] - model->info.start_ns);
        uint64_t thread = batch->columns[PL_STREAM_THREAD][row];
        pl_table_put_real(readings->table, (double)time_ns / PL_NS_PER_SECOND);
        pl_table_put_lasting_text(readings->table, readings->counter->name);
        pl_table_put_id(readings->table, (uint32_t)batch->columns[PL_STREAM_CPU][row]);
        pl_table_put_id(readings->table,
                        thread == PL_NONE ? PL_NONE : model->threads.items[thread].tid);
        pl_table_put_real(readings->table,
                          scaled(batch->columns[PL_STREAM_VALUE][row], readings->counter->scale));
    }
    return NULL;
}

struct pl_error *pl_view_readings(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"time", PL_FORMAT_SECONDS}, {"counter", PL_FORMAT_TEXT}, {"cpu", PL_FORMAT_NUMBER},
        {"tid", PL_FORMAT_NUMBER},   {"value", PL_FORMAT_REAL},
    };
    const unsigned wanted = PL_COLUMN_BIT(PL_STREAM_TIME) | PL_COLUMN_BIT(PL_STREAM_THREAD) |
                            PL_COLUMN_BIT(PL_STREAM_CPU) | PL_COLUMN_BIT(PL_STREAM_VALUE);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (uint32_t index = 0; index < request->model->counters.count; index++) {
        struct readings readings = {request->model, &request->model->counters.items[index], table};
        if (pl_request_matches(request, readings.counter->name))
            PL_TRY(pl_scan(request, PL_STREAM_COUNTER, index, wanted, put_readings, &readings));
    }
    PL_AUTO_TABLE struct pl_table *finished = NULL;
    PL_TRY(pl_table_finish(&table, &finished));
    PL_TRY(pl_table_sort(finished, pl_table_find_column(finished, "time"), false));
    *result = PL_TAKE(finished);
    return NULL;
}
