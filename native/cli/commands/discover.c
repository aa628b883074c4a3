/* pathline discover */
#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/output.h"
#include "pathline.h"
#include "query/table.h"

static const struct pl_option OPTIONS[] = {
    {"duration", 'd', "SECONDS", "how long to wait for answers; 1 by default"},
    {"no-adb", 0, NULL, "do not ask adb for Android devices"},
    {"no-network", 0, NULL, "ask only adb"},
    {0},
};

static struct pl_error *run(const struct pl_arguments *arguments)
{
    struct pl_output output;
    uint64_t wait_ns = 0;
    PL_TRY(pl_output_parse(arguments, &output));
    PL_TRY(pl_option_seconds(arguments, "duration", &wait_ns));
    struct pl_discovery_options options = {
        .size = sizeof options,
        .flags = (pl_option_given(arguments, "no-adb") ? PL_DISCOVERY_NO_ADB : 0U) |
                 (pl_option_given(arguments, "no-network") ? PL_DISCOVERY_NO_NETWORK : 0U),
        .addresses = arguments->operands,
        .address_count = arguments->operand_count,
        .wait_ms = (uint32_t)PL_MIN(wait_ns / PL_NS_PER_MS, UINT32_MAX),
    };
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_target_discover(&options, NULL, &table));
    if (!pl_table_row_count(table))
        pl_console_message(
            "note", "no gatord answered",
            "a broadcast stays within one network; give a board's address to ask it");
    return pl_output_table(&output, "discover", table,
                           &(struct pl_layout){.columns = "target name detail"});
}

const struct pl_command pl_command_discover = {
    .name = "discover",
    .summary = "Find boards that run gatord, and Android devices",
    .usage = "[OPTION]... [ADDRESS]...",
    .options = (const struct pl_option *const[]){OPTIONS, pl_output_option_list, NULL},
    .run = run,
};
