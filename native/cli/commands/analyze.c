/* pathline analyze: turns a recording into a report. */
#include "analysis/analysis.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/input.h"
#include "cli/selection.h"
#include "query/report.h"

static const struct pl_option OPTIONS[] = {
    {"output", 'o', "NAME.plr", "the report to write; by default the input's name with .plr"},
    {"force", 'f', NULL, "replace a report of that name"},
    {"follow", 0, NULL, "keep pace with a capture that is being recorded, and end with it"},
    {0},
};

/* Drops final slashes, and gives "." and ".." the name of their folder. */
static char *with_own_name(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    PL_AUTO_FREE char *trimmed = strndup(path, length);
    const char *name = trimmed ? pl_path_name(trimmed) : "";
    char *resolved = pl_equals(name, ".") || pl_equals(name, "..") ? pl_path_resolve(path) : NULL;
    return resolved ? resolved : PL_TAKE(trimmed);
}

static char *default_output(const char *input)
{
    if (pl_equals(input, "-"))
        return strdup("perf.plr");
    PL_AUTO_FREE char *named = with_own_name(input);
    if (!named)
        return NULL;
    input = named;
    size_t length = strlen(input);
    static const char *const endings[] = {".plc", ".data", ".apc", ".apc.zip", ".zip"};
    for (size_t i = 0; i < PL_COUNT_OF(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (length > ending && strncmp(input + length - ending, endings[i], ending) == 0)
            return pl_format("%.*s.plr", (int)(length - ending), input);
    }
    return pl_format("%.*s.plr", (int)length, input);
}

static struct pl_error *print_outcome(const struct pl_arguments *arguments, const char *output)
{
    struct pl_report *report;
    PL_TRY(pl_report_load(output, PL_READ_NAMELESS, &report));
    struct pl_error *error = pl_selection_warn(report, NULL);
    if (!error)
        error = pl_input_tell_timings(arguments, report);
    pl_report_close(report);
    if (!error)
        pl_console_message("wrote", output, NULL);
    return error;
}

static struct pl_error *run(const struct pl_arguments *arguments)
{
    const char *given = pl_option_text(arguments, "output");
    PL_AUTO_FREE char *output =
        given ? strdup(given)
              : default_output(arguments->operand_count ? arguments->operands[0] : "");
    PL_TRY_ALLOC(output);
    uint32_t flags = (pl_option_given(arguments, "force") ? PL_ANALYSIS_OVERWRITE : 0U) |
                     (pl_option_given(arguments, "follow") ? PL_ANALYSIS_FOLLOW : 0U);
    PL_TRY(pl_input_analyze(arguments, output, flags));
    return print_outcome(arguments, output);
}

const struct pl_command pl_command_analyze = {
    .name = "analyze",
    .summary = "Turn a capture, an .apc or a perf.data file into a report",
    .usage = "INPUT [OPTION]...",
    .options = (const struct pl_option *const[]){OPTIONS, pl_analysis_option_list, NULL},
    .run = run,
    .serve = pl_analysis_serve,
};
