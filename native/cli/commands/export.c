/* pathline export: writes a report's stacks for other tools. */
#include "base/file.h"
#include "base/text.h"
#include "cli/input.h"
#include "cli/selection.h"

static const struct pl_option OPTIONS[] = {
    {"format", 0, "FORMAT", "folded (default): a line for each stack, for flame graph tools"},
    {"output", 'o', "FILE", "where to write; standard output by default"},
    {"merge-threads", 0, NULL, "leave out the thread that starts each stack"},
    {0},
};

static void close_report(struct pl_report **report)
{
    pl_report_close(*report);
}

static struct pl_error *check_output(const struct pl_arguments *arguments, const char *path)
{
    struct pl_file_info output = pl_path_info(path);
    struct pl_file_info input = pl_path_info(arguments->operands[0]);
    if (output.kind != PL_FILE_ABSENT && output.device == input.device &&
        output.inode == input.inode)
        return pl_error_advise(
            pl_error_create(PL_ERROR_EXISTS, "the export would overwrite its input, %s", path),
            "give another name with -o");
    return NULL;
}

static struct pl_error *run_export(const struct pl_arguments *arguments)
{
    static const char *const formats[] = {[PL_EXPORT_FOLDED] = "folded", NULL};
    uint32_t format = PL_EXPORT_FOLDED;
    PL_CLEANUP(pl_selection_deinit) struct pl_selection selection = {0};
    PL_TRY(pl_option_choice(arguments, "format", formats, &format));
    PL_TRY(pl_selection_parse(arguments, &selection));
    struct pl_query query = {
        .size = sizeof query,
        .flags = (pl_option_given(arguments, "no-inline") ? PL_QUERY_NO_INLINE : 0U) |
                 (pl_option_given(arguments, "merge-threads") ? PL_QUERY_MERGE_THREADS : 0U),
        .selection = &selection,
    };
    PL_CLEANUP(close_report) struct pl_report *report = NULL;
    PL_TRY(pl_input_open(arguments, PL_ANALYSIS_NO_SOURCES | PL_ANALYSIS_NO_CODE, &report));
    /* This also checks the selection, before an older export is replaced. */
    PL_TRY(pl_selection_warn(report, &selection));

    const char *path = pl_option_text(arguments, "output");
    if (!path || pl_equals(path, "-"))
        return pl_export(report, &query, format, fileno(stdout), NULL);
    PL_AUTO_CLOSE int fd = -1;
    PL_TRY(check_output(arguments, path));
    PL_TRY(pl_file_create(path, true, &fd));
    return pl_export(report, &query, format, fd, NULL);
}

const struct pl_command pl_command_export = {
    .name = "export",
    .summary = "Write the stacks in a format that other tools read",
    .usage = "INPUT [OPTION]...",
    .options = (const struct pl_option *const[]){OPTIONS, pl_selection_option_list,
                                                 pl_analysis_option_list, NULL},
    .run = run_export,
};
