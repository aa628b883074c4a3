/* Sums, tests and shows differences. */
#include "query/compare/ledger.h"

#include <math.h>

#include "query/facts.h"

enum {
    /* Fewer samples than this cannot differ significantly, so they do not count as a test. */
    FEWEST_TESTED = 6,
};

void pl_ledger_deinit(struct pl_ledger *ledger)
{
    pl_vector_deinit(&ledger->entries);
}

static bool is_by_share(const struct pl_ledger *ledger)
{
    return ledger->runs->comparison.flags & PL_COMPARE_BY_SHARE;
}

struct pl_error *pl_ledger_add(struct pl_ledger *ledger, uint32_t entry, struct pl_cost self,
                               struct pl_cost total)
{
    if (entry >= ledger->entries.count)
        PL_TRY_ALLOC(pl_vector_resize(&ledger->entries, (size_t)entry + 1));
    pl_cost_add(&ledger->entries.items[entry].costs[PL_SELF].open, self);
    pl_cost_add(&ledger->entries.items[entry].costs[PL_TOTAL].open, total);
    return NULL;
}

void pl_ledger_close_run(struct pl_ledger *ledger, const struct pl_compared_run *run)
{
    for (size_t index = 0; index < ledger->entries.count; index++) {
        for (unsigned kind = 0; kind < PL_COST_KIND_COUNT; kind++) {
            struct pl_difference *cost = &ledger->entries.items[index].costs[kind];
            struct pl_side_cost *side = &cost->sides[run->side];
            double amount = pl_run_amount(ledger->runs, run, cost->open);
            double share = pl_cost_share(cost->open, run->whole.cost);
            side->amount += amount;
            side->share += share;
            side->squares += is_by_share(ledger) ? share * share : amount * amount;
            side->samples += cost->open.samples;
            cost->open = (struct pl_cost){0};
        }
    }
}

struct pl_error *pl_ledger_tally(struct pl_ledger *ledger, struct pl_compared_run *run,
                                 pl_tally_rule *rule, const void *context)
{
    PL_AUTO_TALLY struct pl_tally tally = {0};
    PL_TRY(pl_tally_run(&run->request, rule, context, &tally));
    for (size_t index = 0; index < tally.rows.count; index++) {
        const struct pl_tally_row *row = &tally.rows.items[index];
        PL_TRY(pl_ledger_add(ledger, row->key.subject, row->self, row->total));
    }
    pl_ledger_close_run(ledger, run);
    return NULL;
}

double pl_ledger_level(const struct pl_ledger *ledger, const struct pl_difference *cost,
                       enum pl_side side)
{
    return (is_by_share(ledger) ? cost->sides[side].share : cost->sides[side].amount) /
           ledger->runs->totals[side].runs;
}

double pl_ledger_change(const struct pl_ledger *ledger, const struct pl_difference *cost)
{
    return pl_ledger_level(ledger, cost, PL_AFTER) - pl_ledger_level(ledger, cost, PL_BEFORE);
}

static struct pl_estimate estimate_of(const struct pl_ledger *ledger,
                                      const struct pl_difference *cost, enum pl_side side)
{
    const struct pl_estimate *total = &ledger->runs->totals[side];
    const struct pl_side_cost *sums = &cost->sides[side];
    if (!is_by_share(ledger))
        return (struct pl_estimate){sums->amount, sums->squares, total->grain, total->runs};
    /* A share varies less the nearer it is to the whole. */
    double rest =
        1 - fmin(pl_ledger_level(ledger, cost, PL_BEFORE), pl_ledger_level(ledger, cost, PL_AFTER));
    double grain = total->sum > 0 ? rest * total->grain / pl_estimate_mean(total) : 0;
    return (struct pl_estimate){sums->share, sums->squares, grain, total->runs};
}

/* Such as a tree's root. Its test is the summary's, and must not come out otherwise here. */
static bool is_whole(const struct pl_ledger *ledger, const struct pl_difference *cost)
{
    return cost->sides[PL_BEFORE].share == ledger->runs->totals[PL_BEFORE].runs &&
           cost->sides[PL_AFTER].share == ledger->runs->totals[PL_AFTER].runs;
}

struct pl_error *pl_ledger_judge(struct pl_ledger *ledger)
{
    double **tested;
    PL_TRY_ARRAY(&ledger->runs->arena, tested, ledger->entries.count);
    for (unsigned kind = 0; kind < PL_COST_KIND_COUNT; kind++) {
        size_t count = 0;
        for (size_t index = 0; index < ledger->entries.count; index++) {
            PL_TRY(pl_request_poll(&ledger->runs->items[0].request, index));
            struct pl_difference *cost = &ledger->entries.items[index].costs[kind];
            cost->chance = 1;
            if (cost->sides[PL_BEFORE].samples + cost->sides[PL_AFTER].samples < FEWEST_TESTED)
                continue;
            struct pl_estimate before = estimate_of(ledger, cost, PL_BEFORE);
            struct pl_estimate after = estimate_of(ledger, cost, PL_AFTER);
            cost->chance = fmin(1, pl_noise_chance(&before, &after));
            if (!is_whole(ledger, cost))
                tested[count++] = &cost->chance;
        }
        pl_noise_allow_for_many(tested, count);
    }
    return NULL;
}

int pl_ledger_order(const struct pl_ledger *ledger, const struct pl_difference *left,
                    const struct pl_difference *right)
{
    int order = (right->chance < PL_SIGNIFICANCE) - (left->chance < PL_SIGNIFICANCE);
    return order ? order
                 : PL_COMPARE(fabs(pl_ledger_change(ledger, right)),
                              fabs(pl_ledger_change(ledger, left)));
}

static int compare_entries(const void *left_id, const void *right_id, void *context)
{
    const struct pl_ledger *ledger = context;
    const struct pl_ledger_entry *left = &ledger->entries.items[*(const uint32_t *)left_id];
    const struct pl_ledger_entry *right = &ledger->entries.items[*(const uint32_t *)right_id];
    int order = pl_ledger_order(ledger, &left->costs[PL_SELF], &right->costs[PL_SELF]);
    if (!order)
        order = pl_ledger_order(ledger, &left->costs[PL_TOTAL], &right->costs[PL_TOTAL]);
    return order ? order : PL_COMPARE(left, right);
}

struct pl_error *pl_ledger_rank(const struct pl_ledger *ledger, uint32_t **order)
{
    PL_TRY_ARRAY(&ledger->runs->arena, *order, ledger->entries.count);
    for (uint32_t entry = 0; entry < ledger->entries.count; entry++)
        (*order)[entry] = entry;
    qsort_r(*order, ledger->entries.count, sizeof **order, compare_entries, (void *)ledger);
    return NULL;
}

const char *pl_verdict(double difference, double chance)
{
    if (isnan(chance))
        return "unknown";
    if (chance >= PL_SIGNIFICANCE)
        return "noise";
    return difference > 0 ? "more" : "less";
}

void pl_table_add_difference_columns(struct pl_table *table, const struct pl_ledger *ledger)
{
    static const char *const kinds[] = {[PL_SELF] = "self", [PL_TOTAL] = "total"};
    enum pl_column_format amount = ledger->runs->is_time ? PL_FORMAT_SECONDS : PL_FORMAT_REAL;
    const struct pl_column columns[] = {
        {"before", amount},
        {"after", amount},
        {"difference", amount},
        {"change_percent", PL_FORMAT_PERCENT},
        {"before_percent", PL_FORMAT_PERCENT},
        {"after_percent", PL_FORMAT_PERCENT},
        {"difference_percent", PL_FORMAT_PERCENT},
        {"before_samples", PL_FORMAT_COUNT},
        {"after_samples", PL_FORMAT_COUNT},
        {"p_value", PL_FORMAT_REAL},
        {"verdict", PL_FORMAT_TEXT},
    };
    for (unsigned kind = 0; kind < PL_COST_KIND_COUNT; kind++) {
        for (size_t index = 0; index < PL_COUNT_OF(columns); index++)
            pl_table_add_column(
                table,
                pl_arena_format(&ledger->runs->arena, "%s_%s", kinds[kind], columns[index].name),
                columns[index].format);
    }
    pl_table_add_column(table, "heat", PL_FORMAT_REAL);
}

static void put_difference(struct pl_table *table, const struct pl_ledger *ledger,
                           const struct pl_difference *cost)
{
    double amounts[PL_SIDE_COUNT];
    double percents[PL_SIDE_COUNT];
    for (unsigned side = 0; side < PL_SIDE_COUNT; side++) {
        amounts[side] = cost->sides[side].amount / ledger->runs->totals[side].runs;
        percents[side] = 100 * cost->sides[side].share / ledger->runs->totals[side].runs;
    }
    double difference = amounts[PL_AFTER] - amounts[PL_BEFORE];
    pl_table_put_real(table, amounts[PL_BEFORE]);
    pl_table_put_real(table, amounts[PL_AFTER]);
    pl_table_put_real(table, difference);
    pl_table_put_real(table, amounts[PL_BEFORE] > 0 ? 100 * difference / amounts[PL_BEFORE] : NAN);
    pl_table_put_real(table, percents[PL_BEFORE]);
    pl_table_put_real(table, percents[PL_AFTER]);
    pl_table_put_real(table, percents[PL_AFTER] - percents[PL_BEFORE]);
    pl_table_put_unsigned(table, cost->sides[PL_BEFORE].samples);
    pl_table_put_unsigned(table, cost->sides[PL_AFTER].samples);
    pl_table_put_real(table, cost->chance);
    pl_table_put_lasting_text(table, pl_verdict(pl_ledger_change(ledger, cost), cost->chance));
}

void pl_table_put_differences(struct pl_table *table, const struct pl_ledger *ledger,
                              uint32_t entry)
{
    const struct pl_difference *total = &ledger->entries.items[entry].costs[PL_TOTAL];
    put_difference(table, ledger, &ledger->entries.items[entry].costs[PL_SELF]);
    put_difference(table, ledger, total);
    double larger =
        fmax(pl_ledger_level(ledger, total, PL_BEFORE), pl_ledger_level(ledger, total, PL_AFTER));
    pl_table_put_real(
        table, total->chance < PL_SIGNIFICANCE ? pl_ledger_change(ledger, total) / larger : 0);
}

void pl_table_put_matched_function(struct pl_table *table, const struct pl_runs *runs,
                                   uint32_t function)
{
    const struct pl_matched_function *matched = &runs->functions.items[function];
    const struct pl_model *model = matched->run->request.model;
    pl_table_put_text(table, matched->name);
    pl_table_put_function_id(table, function);
    pl_table_put_text(table, model->images.items[matched->function->image].name);
    pl_table_put_text(table, pl_file_path(model, matched->function->file));
    pl_table_put_id(table, matched->function->line ? matched->function->line : PL_NONE);
}
