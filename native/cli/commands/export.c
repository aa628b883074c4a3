/* pathline export: writes a report for other tools, or as a picture or a page. */
#include "base/file.h"
#include "base/process.h"
#include "base/replacement.h"
#include "base/text.h"
#include "cli/input.h"
#include "cli/selection.h"

static const struct pl_option OPTIONS[] = {
    {"format", 0, "FORMAT",
     "folded, pprof, perfetto, html or svg; by default what FILE's name says, or folded"},
    {"output", 'o', "FILE", "where to write; standard output by default"},
    {"force", 'f', NULL, "replace FILE"},
    {"merge-threads", 0, NULL, "leave out the thread that starts each stack"},
    {"view", 0, "VIEW", "what an SVG shows: flame-graph (default), call-graph or timeline"},
    {"bottom-up", 0, NULL, "turn the flame graph over"},
    {"filter", 0, "TEXT", "mark the boxes, or chart the series, with this in their names"},
    {"limit", 0, "N", "how many boxes the call graph has"},
    {"series", 0, "NAME|EXPRESSION", "what the timeline charts; repeatable"},
    {0},
};

static const char *const PICTURE_OPTIONS[] = {"view", "bottom-up", "filter", "limit", "series"};

static void close_report(struct pl_report **report)
{
    pl_report_close(*report);
}

static uint32_t format_named_by(const char *path)
{
    static const struct {
        const char *ending;
        enum pl_export_format format;
    } endings[] = {
        {".pb.gz", PL_EXPORT_PPROF},      {".pprof", PL_EXPORT_PPROF},
        {".pftrace", PL_EXPORT_PERFETTO}, {".perfetto-trace", PL_EXPORT_PERFETTO},
        {".html", PL_EXPORT_HTML},        {".svg", PL_EXPORT_SVG},
    };
    for (size_t index = 0; path && index < PL_COUNT_OF(endings); index++) {
        if (pl_ends_with(path, endings[index].ending))
            return endings[index].format;
    }
    return PL_EXPORT_FOLDED;
}

static struct pl_error *parse_format(const struct pl_arguments *arguments, const char *path,
                                     uint32_t *format)
{
    static const char *const formats[] = {
        [PL_EXPORT_FOLDED] = "folded",     [PL_EXPORT_PPROF] = "pprof",
        [PL_EXPORT_PERFETTO] = "perfetto", [PL_EXPORT_HTML] = "html",
        [PL_EXPORT_SVG] = "svg",           NULL};
    *format = format_named_by(path);
    PL_TRY(pl_option_choice(arguments, "format", formats, format));
    if (path && !pl_option_given(arguments, "format") &&
        (pl_ends_with(path, ".csv") || pl_ends_with(path, ".png")))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "this command writes neither CSV nor PNG"),
            "`pathline report --format csv` prints any table, and pictures are .svg");
    for (size_t index = 0; *format != PL_EXPORT_SVG && index < PL_COUNT_OF(PICTURE_OPTIONS);
         index++) {
        if (pl_option_given(arguments, PICTURE_OPTIONS[index]))
            return pl_error_create(PL_ERROR_ARGUMENT, "--%s goes with --format svg",
                                   PICTURE_OPTIONS[index]);
    }
    if (!path && (*format == PL_EXPORT_PPROF || *format == PL_EXPORT_PERFETTO) &&
        pl_is_terminal(fileno(stdout)))
        return pl_error_advise(pl_error_create(PL_ERROR_ARGUMENT,
                                               "the format %s is not for a terminal",
                                               formats[*format]),
                               "name a file with -o");
    return NULL;
}

static struct pl_error *parse_query(const struct pl_arguments *arguments, struct pl_query *query)
{
    static const char *const names[] = {"flame-graph", "call-graph", "timeline", NULL};
    static const enum pl_view views[] = {PL_VIEW_FLAME_GRAPH, PL_VIEW_CALL_GRAPH, PL_VIEW_TIMELINE};
    uint32_t view = 0;
    PL_TRY(pl_option_choice(arguments, "view", names, &view));
    query->view = views[view];
    query->flags = (pl_option_given(arguments, "no-inline") ? PL_QUERY_NO_INLINE : 0U) |
                   (pl_option_given(arguments, "merge-threads") ? PL_QUERY_MERGE_THREADS : 0U) |
                   (pl_option_given(arguments, "bottom-up") ? PL_QUERY_BOTTOM_UP : 0U);
    query->filter = pl_option_text(arguments, "filter");
    query->series = pl_option_list(arguments, "series", &query->series_count);
    return pl_option_number(arguments, "limit", 1, UINT32_MAX, &query->limit);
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
    return pl_option_given(arguments, "force") ? NULL : pl_replacement_check(path);
}

static struct pl_error *run_export(const struct pl_arguments *arguments)
{
    const char *path = pl_option_text(arguments, "output");
    path = path && pl_equals(path, "-") ? NULL : path;
    uint32_t format;
    PL_CLEANUP(pl_selection_deinit) struct pl_selection selection = {0};
    struct pl_query query = {.size = sizeof query, .selection = &selection};
    PL_TRY(parse_format(arguments, path, &format));
    PL_TRY(pl_selection_parse(arguments, &selection));
    PL_TRY(parse_query(arguments, &query));
    if (path && arguments->operand_count)
        PL_TRY(check_output(arguments, path));
    PL_CLEANUP(close_report) struct pl_report *report = NULL;
    PL_TRY(pl_input_open(arguments, PL_ANALYSIS_NO_SOURCES | PL_ANALYSIS_NO_CODE, &report));
    PL_TRY(pl_selection_warn(report, &selection));
    if (!path)
        return pl_export(report, &query, format, fileno(stdout), NULL);
    PL_AUTO_REPLACEMENT struct pl_replacement file;
    PL_TRY(pl_replacement_init(&file, path));
    PL_TRY(pl_export(report, &query, format, file.fd, NULL));
    return pl_replacement_commit(&file);
}

const struct pl_command pl_command_export = {
    .name = "export",
    .summary = "Write a profile for other tools, or as a picture or a web page",
    .usage = "INPUT [OPTION]...",
    .options = (const struct pl_option *const[]){OPTIONS, pl_selection_option_list,
                                                 pl_analysis_option_list, NULL},
    .run = run_export,
};
