/* pathline compare: prints what differs between runs, and gates on it. */
#include <float.h>
#include <math.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "cli/text_cell.h"
#include "query/cells.h"
#include "query/phrase.h"

enum {
    TERMINAL_ROWS = 25,
    MOST_NAMED = 5,
    SIDE_COUNT = 2,
};

static const double TERMINAL_MIN_PERCENT = 0.5;
static const char *const SIDES[SIDE_COUNT] = {"base", "new"};

static const struct pl_option OPTIONS[] = {
    {"base", 0, "RUN...", "the runs before the change"},
    {"new", 0, "RUN...", "the runs after it"},
    {"fail-above", 0, "PERCENT", "exit with 3 if the total cost rose significantly, and by more"},
    {"view", 0, "VIEW", "functions (default), lines, call-paths, counters, summary or flame-graph"},
    {"format", 0, "FORMAT", "table (default), csv, json, or svg for the flame graph"},
    {"by-share", 0, NULL, "judge shares of the whole, for runs that did unequal work"},
    {"filter", 0, "TEXT", "only the rows, or the call paths, with this in a name"},
    {"limit", 0, "N", "at most this many rows; 0 for all"},
    {0},
};

/* Each takes the place of the option that it is named after, on one side. */
static const struct pl_option SIDE_OPTIONS[] = {
    {"base-from", 0, "SECONDS", "--from, for the base runs only"},
    {"base-to", 0, "SECONDS", "likewise --to"},
    {"base-pid", 0, "N", "likewise --pid"},
    {"base-tid", 0, "N", "likewise --tid"},
    {"base-cpu", 0, "N", "likewise --cpu"},
    {"new-from", 0, "SECONDS", "--from, for the new runs only"},
    {"new-to", 0, "SECONDS", "likewise --to"},
    {"new-pid", 0, "N", "likewise --pid"},
    {"new-tid", 0, "N", "likewise --tid"},
    {"new-cpu", 0, "N", "likewise --cpu"},
    {0},
};

#define CHANGES(cost) cost "_before " cost "_after " cost "_difference "
#define SHARES(cost) cost "_before_percent " cost "_after_percent "

static const struct view {
    const char *name;
    enum pl_view view;
    struct pl_layout layout;
    const char *share_columns; /* with --by-share */
} VIEWS[] = {
    {"functions",
     PL_VIEW_FUNCTIONS,
     {.columns = "self_verdict " CHANGES("self") "self_change_percent " SHARES(
          "self") "function file+line"},
     "self_verdict " SHARES("self") "self_difference_percent function file+line"},
    {"lines",
     PL_VIEW_LINES,
     {.columns = "self_verdict " CHANGES("self") "self_change_percent " SHARES(
          "self") "file+line function"},
     "self_verdict " SHARES("self") "self_difference_percent file+line function"},
    {"call-paths",
     PL_VIEW_CALL_PATHS,
     {"total_verdict " CHANGES("total") "total_change_percent " SHARES("total") "function",
      .is_tree = true},
     "total_verdict " SHARES("total") "total_difference_percent function"},
    {"flame-graph",
     PL_VIEW_FLAME_GRAPH,
     {"total_verdict " CHANGES("total") "x width function", .is_tree = true},
     NULL},
    {"counters",
     PL_VIEW_COUNTERS,
     {.columns = "verdict before after difference change_percent unit counter"},
     NULL},
    {"summary",
     PL_VIEW_SUMMARY,
     {.columns = "verdict before_runs before before_spread after_runs after after_spread "
                 "change_percent noise_percent unit"},
     NULL},
};

struct side {
    struct pl_arguments arguments; /* borrows the command's */
    struct pl_selection selection;
    struct pl_run runs[PL_MAX_RUNS];
};

struct run {
    const struct pl_arguments *arguments;
    const struct view *view;
    struct pl_output output;
    bool is_picture;
    struct pl_query query;
    struct pl_comparison comparison;
    struct side sides[SIDE_COUNT];
};

static void run_deinit(struct run *run)
{
    for (struct side *side = run->sides; side < run->sides + SIDE_COUNT; side++) {
        for (size_t index = 0; index < PL_MAX_RUNS; index++)
            pl_report_close(side->runs[index].report);
        pl_selection_deinit(&side->selection);
        pl_vector_deinit(&side->arguments.options);
    }
}

static struct pl_error *list_runs(const struct pl_arguments *arguments, size_t index,
                                  struct side *side)
{
    bool is_listed = pl_option_given(arguments, SIDES[0]) || pl_option_given(arguments, SIDES[1]);
    if (is_listed) {
        side->arguments.operands =
            pl_option_list(arguments, SIDES[index], &side->arguments.operand_count);
    } else if (arguments->operand_count == SIDE_COUNT) {
        side->arguments.operands = &arguments->operands[index];
        side->arguments.operand_count = 1;
    }
    if (!side->arguments.operand_count || (is_listed && arguments->operand_count))
        return pl_error_advise(
            pl_error_create(PL_ERROR_ARGUMENT, "a comparison needs runs on two sides"),
            "name two runs, or list them after --base and after --new");
    if (side->arguments.operand_count > PL_MAX_RUNS)
        return pl_error_create(PL_ERROR_ARGUMENT, "--%s takes at most %u runs", SIDES[index],
                               PL_MAX_RUNS);
    return NULL;
}

static struct pl_error *parse_side(const struct pl_arguments *arguments, size_t index,
                                   struct side *side)
{
    side->arguments.program = arguments->program;
    PL_TRY(list_runs(arguments, index, side));
    for (size_t at = 0; at < arguments->options.count; at++) {
        struct pl_given_option option = arguments->options.items[at];
        PL_AUTO_FREE char *own_name = pl_format("%s-%s", SIDES[index], option.name);
        PL_TRY_ALLOC(own_name);
        for (size_t other = 0; other < arguments->options.count; other++) {
            const struct pl_given_option *own = &arguments->options.items[other];
            if (pl_equals(own->name, own_name) && own->values.count)
                option.values = own->values;
        }
        PL_TRY_ALLOC(pl_vector_push(&side->arguments.options, option));
    }
    return pl_selection_parse(&side->arguments, &side->selection);
}

static struct pl_error *parse_output(struct run *run)
{
    static const char *const formats[] = {"table", "csv", "json", "svg", NULL};
    const char *names[PL_COUNT_OF(VIEWS) + 1] = {0};
    for (size_t index = 0; index < PL_COUNT_OF(VIEWS); index++)
        names[index] = VIEWS[index].name;
    uint32_t view = 0;
    PL_TRY(pl_option_choice(run->arguments, "view", names, &view));
    PL_TRY(pl_option_choice(run->arguments, "format", formats, &run->output.format));
    run->view = &VIEWS[view];
    run->is_picture = pl_equals(formats[run->output.format], "svg");
    run->query.view = run->is_picture ? PL_VIEW_FLAME_GRAPH : run->view->view;
    if (run->query.view != run->view->view && pl_option_given(run->arguments, "view"))
        return pl_error_create(PL_ERROR_ARGUMENT, "only the flame graph can be SVG");
    if (run->output.format == PL_OUTPUT_TABLE && pl_is_terminal(fileno(stdout)) &&
        !pl_option_given(run->arguments, "limit")) {
        run->output.limit = run->view->layout.is_tree ? 0 : TERMINAL_ROWS;
        run->query.min_percent = run->query.filter ? 0 : TERMINAL_MIN_PERCENT;
    }
    return pl_option_number(run->arguments, "limit", 0, UINT32_MAX, &run->output.limit);
}

static struct pl_error *parse_options(struct run *run)
{
    const struct pl_arguments *arguments = run->arguments;
    for (size_t index = 0; index < SIDE_COUNT; index++)
        PL_TRY(parse_side(arguments, index, &run->sides[index]));
    run->query = (struct pl_query){
        .size = sizeof run->query,
        .flags = pl_option_given(arguments, "no-inline") ? PL_QUERY_NO_INLINE : 0,
        .filter = pl_option_text(arguments, "filter"),
    };
    run->comparison = (struct pl_comparison){
        .size = sizeof run->comparison,
        .flags = pl_option_given(arguments, "by-share") ? PL_COMPARE_BY_SHARE : 0,
        .before = run->sides[0].runs,
        .after = run->sides[1].runs,
        .before_count = run->sides[0].arguments.operand_count,
        .after_count = run->sides[1].arguments.operand_count,
    };
    PL_TRY(parse_output(run));
    return pl_option_percent(arguments, "fail-above", DBL_MAX, &run->comparison.limit_percent);
}

static struct pl_error *open_runs(const struct run *run, struct side *side)
{
    uint32_t flags =
        PL_ANALYSIS_NO_CODE | (run->query.view == PL_VIEW_LINES ? 0 : PL_ANALYSIS_NO_SOURCES);
    for (uint32_t index = 0; index < side->arguments.operand_count; index++) {
        struct pl_arguments one = side->arguments;
        one.operands += index;
        one.operand_count = 1;
        side->runs[index] = (struct pl_run){sizeof *side->runs, .selection = &side->selection};
        PL_TRY(pl_input_open(&one, flags, &side->runs[index].report));
    }
    return NULL;
}

/* Of amounts, and unfiltered, whatever the table shows. */
static struct pl_error *query_whole(const struct run *run, enum pl_view view,
                                    struct pl_table **table)
{
    struct pl_query query = {.size = sizeof query, .view = view, .flags = run->query.flags};
    struct pl_comparison comparison = run->comparison;
    comparison.flags = 0;
    return pl_compare(&comparison, &query, NULL, table);
}

static struct pl_error *print_view(const struct run *run)
{
    if (run->is_picture)
        return pl_compare_export(&run->comparison, &run->query, PL_EXPORT_SVG, fileno(stdout),
                                 NULL);
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_compare(&run->comparison, &run->query, NULL, &table));
    struct pl_layout layout = run->view->layout;
    layout.drops_prefix = run->view->view != PL_VIEW_SUMMARY && run->view->view != PL_VIEW_COUNTERS;
    if (run->view->share_columns && run->comparison.flags & PL_COMPARE_BY_SHARE)
        layout.columns = run->view->share_columns;
    return pl_output_table(&run->output, run->view->name, table, &layout);
}

static struct pl_error *print_warnings(const struct run *run)
{
    PL_AUTO_TABLE struct pl_table *warnings = NULL;
    PL_TRY(query_whole(run, PL_VIEW_WARNINGS, &warnings));
    for (uint32_t row = 0; row < pl_table_row_count(warnings); row++)
        pl_console_message("warning", pl_cell_text(warnings, row, "text"),
                           pl_cell_text(warnings, row, "remedy"));
    return NULL;
}

/* Those that rose significantly, or else those that rose most. */
static struct pl_error *name_functions(const struct run *run, const char *unit,
                                       struct pl_buffer *text)
{
    PL_AUTO_TABLE struct pl_table *functions = NULL;
    PL_TRY(query_whole(run, PL_VIEW_FUNCTIONS, &functions));
    unsigned named = 0;
    bool has_significant = false;
    for (uint32_t row = 0; row < pl_table_row_count(functions) && named < MOST_NAMED; row++) {
        double difference = pl_cell_real(functions, row, "self_difference");
        bool is_significant = pl_equals(pl_cell_text(functions, row, "self_verdict"), "more");
        if (!(difference > 0) || (has_significant && !is_significant))
            continue;
        has_significant |= is_significant;
        named++;
        pl_buffer_print(text, "  ");
        pl_put_plain_text(text, pl_cell_text(functions, row, "function"));
        pl_buffer_print(text, ": +%s, from %s to %s%s\n", pl_say_amount(difference, unit).text,
                        pl_say_amount(pl_cell_real(functions, row, "self_before"), unit).text,
                        pl_say_amount(pl_cell_real(functions, row, "self_after"), unit).text,
                        is_significant ? "" : " (by itself, within noise)");
    }
    return NULL;
}

static struct pl_error *judge(const struct run *run, const struct pl_table *summary,
                              struct pl_buffer *text)
{
    double limit = run->comparison.limit_percent;
    if (pl_cell_integer(summary, 0, "is_regression")) {
        *run->arguments->status = PL_EXIT_REGRESSION;
        pl_buffer_print(text, "Regression: that is more than %g%%. Behind it:\n", limit);
        return name_functions(run, pl_cell_text(summary, 0, "unit"), text);
    }
    pl_buffer_print(text, "No significant rise of more than %g%%.", limit);
    if (pl_cell_real(summary, 0, "noise_percent") > limit)
        pl_buffer_print(
            text, " One that small would be lost in the noise: record for longer, or more runs.");
    pl_buffer_print(text, "\n");
    return NULL;
}

/* Output for programs stays pure, so the verdict then goes to stderr. */
static struct pl_error *print_verdict(const struct run *run)
{
    bool is_for_people = run->output.format == PL_OUTPUT_TABLE;
    bool has_gate = pl_option_given(run->arguments, "fail-above");
    if (!is_for_people && !has_gate)
        return NULL;
    PL_AUTO_TABLE struct pl_table *summary = NULL;
    PL_TRY(query_whole(run, PL_VIEW_SUMMARY, &summary));
    PL_AUTO_SINK struct pl_sink sink = {.fd = fileno(is_for_people ? stdout : stderr),
                                        .name = "the output"};
    pl_buffer_print(&sink.waiting, "%s", is_for_people ? "\n" : "");
    pl_put_plain_text(&sink.waiting, pl_cell_text(summary, 0, "text"));
    pl_buffer_print(&sink.waiting, ".\n");
    if (has_gate)
        PL_TRY(judge(run, summary, &sink.waiting));
    return pl_sink_flush(&sink);
}

static struct pl_error *run_compare(const struct pl_arguments *arguments)
{
    PL_CLEANUP(run_deinit) struct run run = {.arguments = arguments};
    PL_TRY(parse_options(&run));
    for (size_t index = 0; index < SIDE_COUNT; index++)
        PL_TRY(open_runs(&run, &run.sides[index]));
    PL_TRY(print_view(&run));
    PL_TRY(print_verdict(&run));
    return print_warnings(&run);
}

const struct pl_command pl_command_compare = {
    .name = "compare",
    .summary = "Show what a change did to a program's costs, and fail if they rose",
    .usage = "(BASE NEW | --base RUN... --new RUN...) [OPTION]...",
    .options = (const struct pl_option *const[]){OPTIONS, pl_selection_option_list, SIDE_OPTIONS,
                                                 pl_analysis_option_list, NULL},
    .run = run_compare,
};
