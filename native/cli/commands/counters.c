/* pathline counters */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/output.h"
#include "cli/target.h"
#include "query/cells.h"

/* Without a word, all but the tracepoints, of which there are thousands. */
static bool is_shown(const struct pl_table *table, uint32_t row, const char *word)
{
    const char *group = pl_cell_text(table, row, "group");
    if (!word)
        return !pl_equals(group, "Tracepoints");
    return strcasestr(pl_cell_text(table, row, "name"), word) ||
           strcasestr(pl_cell_text(table, row, "title"), word) || strcasestr(group, word);
}

static struct pl_error *select_rows(const struct pl_table *all, const char *word,
                                    struct pl_table **selected)
{
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(NULL, 0, &table));
    uint32_t columns = pl_table_column_count(all);
    for (uint32_t i = 0; i < columns; i++)
        pl_table_add_column(table, pl_table_column_name(all, i), pl_table_column_format(all, i));
    for (uint32_t row = 0; row < pl_table_row_count(all); row++) {
        for (uint32_t i = 0; i < columns && is_shown(all, row, word); i++) {
            if (pl_table_column_type(all, i) == PL_COLUMN_TEXT)
                pl_table_put_text(table, pl_table_text(all, row, i));
            else
                pl_table_put_integer(table, pl_table_integer(all, row, i));
        }
    }
    return pl_table_finish(&table, selected);
}

static struct pl_error *run(const struct pl_arguments *arguments)
{
    if (arguments->operand_count > 1)
        return pl_error_create(PL_ERROR_ARGUMENT, "give at most one word to look for");
    struct pl_output output;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_output_parse(arguments, &output));
    PL_TRY(pl_target_ask(arguments, pl_target_list_counters, &table));

    const char *word = arguments->operand_count ? arguments->operands[0] : NULL;
    if (!word && output.format != PL_OUTPUT_TABLE)
        word = "";
    PL_AUTO_TABLE struct pl_table *shown = NULL;
    PL_TRY(select_rows(table, word, &shown));
    PL_TRY(pl_output_table(
        &output, "counters", shown,
        &(struct pl_layout){"name unit sampling slots cpus title", .section = "group"}));
    uint32_t hidden = pl_table_row_count(table) - pl_table_row_count(shown);
    if (!word && hidden)
        printf("\nThere are also %u tracepoints: see `pathline counters tracepoints`.\n", hidden);
    return NULL;
}

const struct pl_command pl_command_counters = {
    .name = "counters",
    .summary = "List the counters that a target has",
    .usage = "[OPTION]... [WORD]",
    .options =
        (const struct pl_option *const[]){pl_target_option_list, pl_output_option_list, NULL},
    .run = run,
};
