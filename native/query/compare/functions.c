/* A comparison's view `functions`. */
#include "query/compare/ledger.h"
#include "query/facts.h"

static bool by_function(const void *context, uint32_t frame, const struct pl_place *place,
                        struct pl_tally_key *key)
{
    (void)frame;
    const struct pl_compared_run *run = context;
    key->subject = run->matches[place->function];
    return true;
}

struct pl_error *pl_compare_functions(struct pl_runs *runs, struct pl_table **result)
{
    static const struct pl_column columns[] = {PL_FUNCTION_COLUMNS};
    PL_CLEANUP(pl_ledger_deinit) struct pl_ledger ledger = {.runs = runs};
    PL_TRY(pl_runs_match_functions(runs));
    for (uint32_t index = 0; index < runs->count; index++)
        PL_TRY(pl_ledger_tally(&ledger, &runs->items[index], by_function, &runs->items[index]));
    uint32_t *order;
    PL_TRY(pl_ledger_judge(&ledger));
    PL_TRY(pl_ledger_rank(&ledger, &order));

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_add_difference_columns(table, &ledger);
    for (size_t index = 0; index < ledger.entries.count; index++) {
        uint32_t function = order[index];
        if (!pl_difference_is_sampled(&ledger.entries.items[function].costs[PL_TOTAL]) ||
            !pl_runs_match(runs, runs->functions.items[function].name))
            continue;
        pl_table_put_matched_function(table, runs, function);
        pl_table_put_differences(table, &ledger, function);
    }
    return pl_table_finish(&table, result);
}
