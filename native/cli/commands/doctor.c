/* pathline doctor */
#include "base/text.h"
#include "cli/output.h"
#include "cli/target.h"
#include "query/table.h"

static struct pl_error *run(const struct pl_arguments *arguments)
{
    if (arguments->operand_count)
        return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT, "doctor takes no operands"),
                               "name a board with --target");
    struct pl_output output;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_output_parse(arguments, &output));
    PL_TRY(pl_target_ask(arguments, pl_target_check, &table));
    PL_TRY(pl_output_table(&output, "doctor", table,
                           &(struct pl_layout){"verdict topic finding", .notes = "remedy"}));
    for (uint32_t row = 0; row < pl_table_row_count(table); row++) {
        if (pl_equals(pl_table_text(table, row, pl_table_find_column(table, "verdict")), "problem"))
            return pl_error_create(PL_ERROR_TARGET, "the target cannot be profiled as it is");
    }
    return NULL;
}

const struct pl_command pl_command_doctor = {
    .name = "doctor",
    .summary = "Check a target, and say what would improve its profiles",
    .usage = "[OPTION]...",
    .options =
        (const struct pl_option *const[]){pl_target_option_list, pl_output_option_list, NULL},
    .run = run,
};
