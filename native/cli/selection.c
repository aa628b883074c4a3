/* Reads a selection from the command line. */
#include "cli/selection.h"

#include "cli/console.h"
#include "query/table.h"

const struct pl_option pl_selection_option_list[] = {
    {"from", 0, "SECONDS", "leave out the samples before this time"},
    {"to", 0, "SECONDS", "leave out the samples from this time on"},
    {"span", 0, "NAME", "only the times inside these annotated spans; * is any text, # a number"},
    {"longer-than", 0, "SECONDS", "of those spans, only the ones that last this long"},
    {"slowest", 0, "N", "of those spans, only the N longest"},
    {"pid", 0, "N", "only this process; repeatable"},
    {"tid", 0, "N", "only this thread; repeatable"},
    {"cpu", 0, "N", "only this core; repeatable"},
    {"source", 0, "NAME", "the data source; the summary lists them"},
    {"no-inline", 0, NULL, "fold inlined functions into their hosts"},
    {0},
};

static struct pl_error *parse_ids(const struct pl_arguments *arguments, const char *name,
                                  const uint32_t **ids, uint32_t *count)
{
    uint32_t *numbers = NULL;
    PL_TRY(pl_option_numbers(arguments, name, &numbers, count));
    *ids = numbers;
    return NULL;
}

struct pl_error *pl_selection_parse(const struct pl_arguments *arguments,
                                    struct pl_selection *selection)
{
    selection->size = sizeof *selection;
    selection->source = pl_option_text(arguments, "source");
    PL_TRY(pl_option_seconds(arguments, "from", &selection->from_ns));
    PL_TRY(pl_option_seconds(arguments, "to", &selection->to_ns));
    if (pl_option_given(arguments, "to") && selection->to_ns <= selection->from_ns)
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "the time range is empty"),
            "make --to later than --from; both count from the recording's start");
    uint32_t slowest = 0;
    PL_TRY(pl_option_number(arguments, "slowest", 1, UINT32_MAX, &slowest));
    PL_TRY(pl_option_seconds(arguments, "longer-than", &selection->span_min_ns));
    selection->span = pl_option_text(arguments, "span");
    selection->span_count = slowest;
    PL_TRY(parse_ids(arguments, "pid", &selection->pids, &selection->pid_count));
    PL_TRY(parse_ids(arguments, "tid", &selection->tids, &selection->tid_count));
    return parse_ids(arguments, "cpu", &selection->cpus, &selection->cpu_count);
}

void pl_selection_deinit(struct pl_selection *selection)
{
    free((void *)selection->pids);
    free((void *)selection->tids);
    free((void *)selection->cpus);
}

struct pl_error *pl_selection_warn(struct pl_report *report, const struct pl_selection *selection)
{
    struct pl_query query = {
        .size = sizeof query, .view = PL_VIEW_WARNINGS, .selection = selection};
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_query_run(report, &query, NULL, &table));
    for (uint32_t row = 0; row < pl_table_row_count(table); row++)
        pl_console_message("warning",
                           pl_table_text(table, row, pl_table_find_column(table, "text")),
                           pl_table_text(table, row, pl_table_find_column(table, "remedy")));
    return NULL;
}
