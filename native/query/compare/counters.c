/* A comparison's view `counters`. They have no sampling noise, so only several runs can tell a
 * difference from chance. */
#include <math.h>

#include "base/text.h"
#include "query/cells.h"
#include "query/compare/ledger.h"
#include "source/recording.h"

struct counter {
    const struct pl_report_counter *described;
    struct pl_estimate sides[PL_SIDE_COUNT];
    double chance;
};

struct counters {
    struct pl_interner names;
    PL_VECTOR(struct counter) list;
};

static void counters_deinit(struct counters *counters)
{
    pl_interner_deinit(&counters->names);
    pl_vector_deinit(&counters->list);
}

static struct pl_error *add_run(struct counters *counters, struct pl_runs *runs, uint32_t index)
{
    const struct pl_comparison *comparison = &runs->comparison;
    const struct pl_compared_run *run = &runs->items[index];
    const struct pl_model *model = run->request.model;
    /* The selection as it was given, since the idle task's counts count too. */
    const struct pl_selection all = {.size = sizeof all};
    const struct pl_selection *given =
        run->side == PL_BEFORE ? comparison->before[index].selection
                               : comparison->after[index - comparison->before_count].selection;
    for (size_t id = 0; id < model->counters.count; id++) {
        const struct pl_report_counter *described = &model->counters.items[id];
        struct pl_query query = {.view = PL_VIEW_TIMELINE,
                                 .selection = given ? given : &all,
                                 .series = &described->name,
                                 .series_count = 1,
                                 .bins = 1};
        PL_AUTO_TABLE struct pl_table *bins = NULL;
        PL_TRY(pl_request_view(&run->request, query, &bins));
        uint32_t name = pl_intern(&counters->names, described->name);
        PL_TRY_ALLOC(name != PL_NONE &&
                     pl_vector_resize(&counters->list, counters->names.keys.count));
        struct counter *counter = &counters->list.items[name];
        if (!counter->described)
            counter->described = described;
        double value = pl_table_row_count(bins) ? pl_cell_real(bins, 0, "value") : NAN;
        if (isnan(value) || !pl_equals(described->unit, counter->described->unit))
            continue;
        counter->sides[run->side].sum += value;
        counter->sides[run->side].squares += value * value;
        counter->sides[run->side].runs++;
    }
    return NULL;
}

static struct pl_error *judge(struct counters *counters, struct pl_arena *arena)
{
    double **tested;
    size_t count = 0;
    PL_TRY_ARRAY(arena, tested, counters->list.count);
    for (size_t index = 0; index < counters->list.count; index++) {
        struct counter *counter = &counters->list.items[index];
        const struct pl_estimate *sides = counter->sides;
        counter->chance = sides[PL_BEFORE].runs && sides[PL_AFTER].runs
                              ? pl_noise_chance(&sides[PL_BEFORE], &sides[PL_AFTER])
                              : NAN;
        if (!isnan(counter->chance))
            tested[count++] = &counter->chance;
    }
    pl_noise_allow_for_many(tested, count);
    return NULL;
}

struct pl_error *pl_compare_counters(struct pl_runs *runs, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"counter", PL_FORMAT_TEXT},    {"title", PL_FORMAT_TEXT},
        {"unit", PL_FORMAT_TEXT},       {"is_level", PL_FORMAT_FLAG},
        {"before", PL_FORMAT_REAL},     {"after", PL_FORMAT_REAL},
        {"difference", PL_FORMAT_REAL}, {"change_percent", PL_FORMAT_PERCENT},
        {"p_value", PL_FORMAT_REAL},    {"verdict", PL_FORMAT_TEXT},
    };
    PL_CLEANUP(counters_deinit) struct counters counters = {0};
    for (uint32_t index = 0; index < runs->count; index++)
        PL_TRY(add_run(&counters, runs, index));
    PL_TRY(judge(&counters, &runs->arena));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < counters.list.count; index++) {
        const struct counter *counter = &counters.list.items[index];
        if (!pl_runs_match(runs, counter->described->name))
            continue;
        const struct pl_estimate *sides = counter->sides;
        double before = sides[PL_BEFORE].runs ? pl_estimate_mean(&sides[PL_BEFORE]) : NAN;
        double after = sides[PL_AFTER].runs ? pl_estimate_mean(&sides[PL_AFTER]) : NAN;
        pl_table_put_text(table, counter->described->name);
        pl_table_put_text(table, counter->described->title);
        pl_table_put_text(table, counter->described->unit);
        pl_table_put_integer(table, counter->described->counter_class == PL_COUNTER_ABSOLUTE);
        pl_table_put_real(table, before);
        pl_table_put_real(table, after);
        pl_table_put_real(table, after - before);
        pl_table_put_real(table, before != 0 ? 100 * (after - before) / fabs(before) : NAN);
        pl_table_put_real(table, counter->chance);
        pl_table_put_lasting_text(table, pl_verdict(after - before, counter->chance));
    }
    return pl_table_finish(&table, result);
}
