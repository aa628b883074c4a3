/* The view `lines`. */
#include "query/facts.h"
#include "query/tally.h"
#include "query/views.h"

static bool is_listed(const struct pl_request *request, const struct pl_tally *tally, uint32_t row)
{
    const struct pl_tally_key *key = &tally->rows.items[row].key;
    if (request->function == PL_NONE ? !pl_tally_has_self(tally, row)
                                     : key->subject != request->function)
        return false;
    return pl_request_matches(request, pl_function_name(request->model, key->subject)) ||
           pl_request_matches(request, pl_file_path(request->model, key->file));
}

struct pl_error *pl_view_lines(struct pl_request *request, struct pl_table **result)
{
    static const struct pl_column columns[] = {
        {"file", PL_FORMAT_TEXT},          {"line", PL_FORMAT_NUMBER}, {"function", PL_FORMAT_TEXT},
        {"function_id", PL_FORMAT_NUMBER}, {"image", PL_FORMAT_TEXT},  PL_COST_COLUMNS("self"),
        PL_COST_COLUMNS("total"),
    };
    const struct pl_model *model = request->model;
    PL_AUTO_TALLY struct pl_tally tally = {0};
    uint32_t *order;
    PL_TRY(pl_tally_run(request, pl_tally_by_line, NULL, &tally));
    PL_TRY(pl_tally_run_besides(request, pl_tally_by_line, NULL, &tally));
    PL_TRY(pl_tally_rank(request, &tally, &order));

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    pl_table_add_beside_columns(table, request, &tally);
    for (size_t index = 0; index < tally.rows.count; index++) {
        const struct pl_tally_row *row = &tally.rows.items[order[index]];
        if (!is_listed(request, &tally, order[index]))
            continue;
        pl_table_put_lasting_text(table, pl_file_path(model, row->key.file));
        pl_table_put_unsigned(table, row->key.line);
        pl_table_put_lasting_text(table, pl_function_name(model, row->key.subject));
        pl_table_put_function_id(table, row->key.subject);
        pl_table_put_lasting_text(table, pl_function_image(model, row->key.subject)->name);
        pl_table_put_cost(table, row->self, tally.whole);
        pl_table_put_cost(table, row->total, tally.whole);
        pl_table_put_besides(table, &tally, order[index]);
    }
    return pl_table_finish(&table, result);
}
