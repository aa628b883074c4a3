/* pathline report: prints one view of a report. */
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/input.h"
#include "cli/operation_layouts.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "cli/timings.h"
#include "cli/view_list.h"
#include "code/disassembly.h"
#include "image/demangle.h"
#include "query/cells.h"

enum {
    TERMINAL_ROWS = 40
};

static const double TERMINAL_MIN_PERCENT = 0.5;

static const struct pl_option OPTIONS[] = {
    {"view", 0, "VIEW",
     "functions (default), findings, summary, call-paths, lines, source, instructions, callers, "
     "callees, call-graph, flame-graph, stack, thread-stacks, threads, images, warnings, series, "
     "timeline, log, spans, thread-times, memory and more"},
    {"function", 0, "NAME", "the function that the view is about; part of its name will do"},
    {"file", 0, "FILE", "the source file that the view is about"},
    {"filter", 0, "TEXT", "only the rows, or the call paths, with this in a name"},
    {"sort", 0, "COLUMN", "sort by a column: numbers falling, text rising"},
    {"columns", 0, "NAME,...", "the columns of a text table; CSV and JSON have all"},
    {"limit", 0, "N", "at most this many rows, or boxes of the call graph; 0 for all"},
    {"all-sources", 0, NULL, "add a column for each other data source"},
    {"bottom-up", 0, NULL, "turn a tree over, so that it leads from functions to their callers"},
    {"merge-threads", 0, NULL,
     "leave processes and threads out of a tree; sum thread states by process"},
    {"hottest-path", 0, NULL, "only the costliest path, or that to --function"},
    {"node", 0, "ID", "only this node of a tree; with the functions view, its flat profile"},
    {"depth", 0, "N", "at most this many levels of a tree, or calls around --function"},
    {"min-percent", 0, "PERCENT", "leave out the nodes that cost less"},
    {"source-path", 0, "DIR|OLD=NEW", "where moved sources are now; repeatable"},
    {"series", 0, "NAME|EXPRESSION", "what the timeline shows; repeatable"},
    {"bins", 0, "N", "cut the timeline into this many parts; 100 by default"},
    {"by-core", 0, NULL, "show a series for each core"},
    {0},
};

struct run {
    const struct pl_arguments *arguments;
    const struct pl_listed_view *view;
    const char *view_name; /* as it was asked for */
    struct pl_output output;
    struct pl_selection selection;
    struct pl_query query;
    struct pl_arena arena;
    struct pl_report *report;
};

static void run_deinit(struct run *run)
{
    pl_selection_deinit(&run->selection);
    pl_arena_deinit(&run->arena);
    pl_report_close(run->report);
}

static uint32_t parse_flags(const struct pl_arguments *arguments)
{
    static const struct {
        const char *option;
        uint32_t flag;
    } flags[] = {
        {"no-inline", PL_QUERY_NO_INLINE},         {"bottom-up", PL_QUERY_BOTTOM_UP},
        {"merge-threads", PL_QUERY_MERGE_THREADS}, {"hottest-path", PL_QUERY_HOTTEST_PATH},
        {"all-sources", PL_QUERY_ALL_SOURCES},     {"by-core", PL_QUERY_BY_CORE},
    };
    uint32_t given = 0;
    for (size_t index = 0; index < PL_COUNT_OF(flags); index++)
        given |= pl_option_given(arguments, flags[index].option) ? flags[index].flag : 0;
    return given;
}

static struct pl_error *parse_tree_options(const struct pl_arguments *arguments,
                                           struct pl_query *query)
{
    const char *node = pl_option_text(arguments, "node");
    if (node) {
        query->node = strtoull(node, NULL, 10);
        if (!*node || node[strspn(node, "0123456789")])
            return pl_error_create(PL_ERROR_ARGUMENT, "--node takes a node's id, not \"%s\"", node);
    }
    PL_TRY(pl_option_percent(arguments, "min-percent", 100, &query->min_percent));
    return pl_option_number(arguments, "depth", 1, UINT32_MAX, &query->depth);
}

static struct pl_error *parse_source_rules(struct run *run)
{
    uint32_t count;
    const char *const *given = pl_option_list(run->arguments, "source-path", &count);
    struct pl_source_rule *rules = pl_arena_allocate(&run->arena, count + 1, sizeof *rules);
    PL_TRY_ALLOC(rules);
    for (uint32_t index = 0; index < count; index++) {
        bool is_folder = pl_path_info(given[index]).kind == PL_FILE_FOLDER;
        const char *equals = is_folder ? NULL : strchr(given[index], '=');
        rules[index].size = sizeof *rules;
        rules[index].to = equals ? equals + 1 : given[index];
        if (equals)
            PL_TRY_ALLOC(rules[index].from = pl_arena_copy(&run->arena, given[index],
                                                           (size_t)(equals - given[index])));
    }
    run->query.source_rules = rules;
    run->query.source_rule_count = count;
    return NULL;
}

/* A person at a terminal gets what matters most. Programs, and pipes, get everything. */
static struct pl_error *parse_limits(struct run *run)
{
    enum pl_view view = run->view->view;
    bool is_brief = run->output.format == PL_OUTPUT_TABLE && pl_is_terminal(fileno(stdout)) &&
                    !pl_option_given(run->arguments, "limit");
    uint32_t limit = is_brief && (run->view->traits & PL_VIEW_IS_RANKING) ? TERMINAL_ROWS : 0;
    PL_TRY(pl_option_number(run->arguments, "limit", 0, UINT32_MAX, &limit));
    if (view == PL_VIEW_CALL_GRAPH || view == PL_VIEW_CALL_GRAPH_BOXES)
        run->query.limit = limit ? limit : UINT32_MAX;
    else if (view == PL_VIEW_LOG && !pl_option_given(run->arguments, "sort"))
        run->query.limit = limit;
    else
        run->output.limit = limit;
    if (is_brief && (view == PL_VIEW_CALL_PATHS || view == PL_VIEW_FLAME_GRAPH) &&
        !run->query.filter)
        run->query.min_percent = TERMINAL_MIN_PERCENT;
    return NULL;
}

static struct pl_error *parse_options(struct run *run)
{
    const struct pl_arguments *arguments = run->arguments;
    PL_TRY(pl_view_named(pl_option_text(arguments, "view"), &run->view));
    run->view_name = run->view->name;
    if (run->view->view == PL_VIEW_TIMELINE && !pl_option_given(arguments, "series") &&
        !pl_option_given(arguments, "bins") && !pl_option_given(arguments, "by-core"))
        PL_TRY(pl_view_named("readings", &run->view));
    PL_TRY(pl_output_parse(arguments, &run->output));
    PL_TRY(pl_selection_parse(arguments, &run->selection));
    run->query = (struct pl_query){
        .size = sizeof run->query,
        .view = run->view->view,
        .flags = parse_flags(arguments),
        .selection = &run->selection,
        .file = pl_option_text(arguments, "file"),
        .filter = pl_option_text(arguments, "filter"),
        .program = arguments->program,
    };
    if (run->output.format == PL_OUTPUT_TABLE && !pl_option_given(arguments, "sort"))
        run->query.flags |= PL_QUERY_NO_INSTANCES;
    run->query.series = pl_option_list(arguments, "series", &run->query.series_count);
    PL_TRY(pl_option_number(arguments, "bins", 1, PL_MAX_BINS, &run->query.bins));
    PL_TRY(parse_limits(run));
    PL_TRY(parse_tree_options(arguments, &run->query));
    return parse_source_rules(run);
}

static uint32_t analysis_flags(const struct run *run)
{
    bool needs_code = run->view->traits & PL_VIEW_NEEDS_CODE;
    if (run->view->view == PL_VIEW_FUNCTIONS && run->output.format == PL_OUTPUT_TABLE)
        needs_code = pl_option_given(run->arguments, "sort");
    return (run->view->traits & PL_VIEW_NEEDS_SOURCES ? 0 : PL_ANALYSIS_NO_SOURCES) |
           (needs_code ? 0 : PL_ANALYSIS_NO_CODE);
}

static struct pl_error *query_other_view(const struct run *run, enum pl_view view,
                                         const char *filter, struct pl_table **table)
{
    struct pl_query query = {.size = sizeof query,
                             .view = view,
                             .flags =
                                 (run->query.flags & (PL_QUERY_NO_INLINE | PL_QUERY_ALL_SOURCES)) |
                                 PL_QUERY_NO_INSTANCES,
                             .selection = &run->selection,
                             .filter = filter};
    return pl_query_run(run->report, &query, NULL, table);
}

/* The higher, the better the row suits: by its name, or without one by what the view can show. */
static int suitability(const struct pl_table *functions, uint32_t row, const char *name)
{
    const char *function = pl_cell_text(functions, row, "function");
    if (!name)
        return !pl_cell_integer(functions, row, "is_unresolved") +
               (*pl_cell_text(functions, row, "hot_file") != '\0');
    if (pl_equals(function, name))
        return 2;
    return pl_starts_with(function, name) && function[strlen(name)] == '(';
}

static struct pl_error *choose_function(struct run *run)
{
    const char *name = pl_option_text(run->arguments, "function");
    bool takes_file = run->view->view == PL_VIEW_SOURCE || run->view->view == PL_VIEW_FILE_LINES;
    if (!name && (!(run->view->traits & PL_VIEW_NEEDS_FUNCTION) || (takes_file && run->query.file)))
        return NULL;
    PL_AUTO_TABLE struct pl_table *functions = NULL;
    PL_TRY(query_other_view(run, PL_VIEW_FUNCTIONS, name, &functions));
    if (!pl_table_row_count(functions))
        return pl_error_advise(
            name ? pl_error_create(PL_ERROR_NOT_FOUND, "no sampled function is called \"%s\"", name)
                 : pl_error_create(PL_ERROR_NOT_FOUND, "the selection holds no samples"),
            "the functions view lists those that were sampled");
    uint32_t best = 0;
    for (uint32_t row = 1; row < pl_table_row_count(functions); row++) {
        if (suitability(functions, row, name) > suitability(functions, best, name))
            best = row;
    }
    run->query.function = (uint32_t)pl_cell_integer(functions, best, "function_id");
    if (!name || !pl_equals(name, pl_cell_text(functions, best, "function"))) {
        const char *note =
            pl_arena_format(&run->arena, "showing %s", pl_cell_text(functions, best, "function"));
        PL_TRY_ALLOC(note);
        pl_console_message("note", note, NULL);
    }
    return NULL;
}

static struct pl_error *check_column(const struct pl_table *table, const char *name)
{
    if (pl_table_find_column(table, name) != PL_NO_ID)
        return NULL;
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (uint32_t column = 0; column < pl_table_column_count(table); column++)
        pl_buffer_print(&names, "%s%s", column ? ", " : "", pl_table_column_name(table, column));
    return pl_error_advise(
        pl_error_create(PL_ERROR_ARGUMENT, "the view has no column \"%s\"", name),
        "choose one of: %s", pl_buffer_text(&names));
}

static struct pl_error *sort_table(struct pl_table *table, const char *name)
{
    PL_TRY(check_column(table, name));
    uint32_t column = pl_table_find_column(table, name);
    return pl_table_sort(table, column, pl_table_column_type(table, column) != PL_COLUMN_TEXT);
}

static struct pl_error *choose_columns(struct run *run, const struct pl_table *table,
                                       struct pl_layout *layout)
{
    const char *given = pl_option_text(run->arguments, "columns");
    char *rest = given ? pl_arena_string(&run->arena, given) : NULL;
    PL_TRY_ALLOC(rest || !given);
    if (rest)
        layout->columns = rest;
    while (rest) {
        PL_TRY(check_column(table, strsep(&rest, ",")));
        if (rest)
            rest[-1] = ' ';
    }
    return NULL;
}

static struct pl_error *print_notes(struct run *run)
{
    enum {
        NOTABLE_TIMING_PERCENT = 10
    };
    if (run->query.min_percent > 0 && !pl_option_given(run->arguments, "min-percent"))
        printf("Paths below %g%% are left out; --min-percent 0 shows all\n",
               run->query.min_percent);
    if (run->view->view == PL_VIEW_SUMMARY && run->output.format == PL_OUTPUT_TABLE)
        PL_TRY(pl_print_timings(run->report, NOTABLE_TIMING_PERCENT, stdout));
    fflush(stdout);
    bool is_tree = run->view->layout.is_tree;
    if (run->output.format != PL_OUTPUT_TABLE ||
        !(is_tree || run->view->traits & PL_VIEW_SHOWS_SKID))
        return NULL;
    PL_AUTO_TABLE struct pl_table *summary = NULL;
    PL_TRY(query_other_view(run, PL_VIEW_SUMMARY, NULL, &summary));
    uint32_t row = pl_table_find_row(summary, pl_table_find_column(summary, "is_selected"), 1);
    if (is_tree && pl_cell_integer(summary, row, "has_operations"))
        pl_console_message(
            "note", "SPE records no call stacks, so functions hang directly under their thread",
            NULL);
    if (!is_tree && *pl_cell_text(summary, row, "skid"))
        pl_console_message("note", pl_cell_text(summary, row, "skid"), NULL);
    return NULL;
}

static struct pl_error *warn_of_newer_source(struct run *run, const struct pl_table *source)
{
    struct pl_query query = run->query;
    query.view = PL_VIEW_FILES;
    query.filter = NULL;
    query.file = pl_cell_text(source, 0, "file");
    PL_AUTO_TABLE struct pl_table *files = NULL;
    PL_TRY(pl_query_run(run->report, &query, NULL, &files));
    if (*query.file && pl_cell_integer(files, 0, "is_newer"))
        pl_console_message("warning",
                           "the source is newer than its binary, so lines may have moved",
                           "rebuild and record again");
    return NULL;
}

/* Findings head the report that a person gets without asking for a view. */
static struct pl_error *print_table(const struct run *run, const struct pl_table *table,
                                    const struct pl_layout *layout)
{
    bool is_text = run->output.format == PL_OUTPUT_TABLE;
    if (is_text && run->view->view == PL_VIEW_FINDINGS && !layout->columns)
        return pl_print_findings(table);
    if (is_text && !pl_option_given(run->arguments, "view") && pl_is_terminal(fileno(stdout)))
        PL_TRY(pl_print_headlines(run->report, &run->query));
    return pl_output_table(&run->output, run->view_name, table, layout);
}

static struct pl_error *run_report(const struct pl_arguments *arguments)
{
    PL_CLEANUP(run_deinit) struct run run = {.arguments = arguments};
    PL_TRY(parse_options(&run));
    PL_TRY(pl_input_open(arguments, analysis_flags(&run), &run.report));
    PL_TRY(pl_input_tell_timings(arguments, run.report));
    PL_TRY(choose_function(&run));
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_query_run(run.report, &run.query, NULL, &table));
    if (pl_option_given(arguments, "sort"))
        PL_TRY(sort_table(table, pl_option_text(arguments, "sort")));
    struct pl_layout layout = pl_layout_with_operations(run.view, table);
    PL_TRY(choose_columns(&run, table, &layout));
    PL_TRY(print_table(&run, table, &layout));
    PL_TRY(print_notes(&run));
    if (run.view->view == PL_VIEW_SOURCE)
        PL_TRY(warn_of_newer_source(&run, table));
    return run.view->view == PL_VIEW_WARNINGS ? NULL
                                              : pl_selection_warn(run.report, &run.selection);
}

static struct pl_error *serve_disassembly(struct pl_worker *worker, struct pl_bytes request)
{
    return pl_disassembly_serve(worker, request, pl_demangle);
}

const struct pl_command pl_command_report = {
    .name = "report",
    .summary = "Print a view of a capture, an .apc, a perf.data file or a report",
    .usage = "INPUT [OPTION]...",
    .options =
        (const struct pl_option *const[]){OPTIONS, pl_output_option_list, pl_selection_option_list,
                                          pl_analysis_option_list, NULL},
    .run = run_report,
    .serve = serve_disassembly,
};
