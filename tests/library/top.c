/* Prints the costliest functions of a report, with nothing but the public API. */
#include <pathline.h>
#include <stdio.h>

static struct pl_error *print_functions(struct pl_report *report)
{
    struct pl_query query = {.size = sizeof query, .view = PL_VIEW_FUNCTIONS};
    struct pl_table *table;
    struct pl_error *error = pl_query_run(report, &query, NULL, &table);
    if (error)
        return error;
    uint32_t self = pl_table_find_column(table, "self");
    uint32_t function = pl_table_find_column(table, "function");
    for (uint32_t row = 0; row < pl_table_row_count(table) && row < 10; row++)
        printf("%lld %s\n", (long long)pl_table_integer(table, row, self),
               pl_table_text(table, row, function));
    pl_table_destroy(table);
    return NULL;
}

int main(int count, char **arguments)
{
    struct pl_report *report = NULL;
    struct pl_error *error = pl_report_open(count > 1 ? arguments[1] : "run.plr", &report);
    if (!error)
        error = print_functions(report);
    pl_report_close(report);
    if (!error)
        return 0;
    fprintf(stderr, "%s\n", pl_error_message(error));
    pl_error_destroy(error);
    return 1;
}
