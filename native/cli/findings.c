/* Lays findings out as paragraphs. */
#include "cli/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/terminal.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/text_cell.h"
#include "query/cells.h"
#include "query/formats/sink.h"

enum {
    INDENT = 2,
    NARROWEST = 40,
};

/* On a terminal, it is wrapped at spaces. */
static void put_paragraph(struct pl_sink *sink, const char *lead, const char *text)
{
    PL_AUTO_BUFFER struct pl_buffer plain = {0};
    pl_put_plain_text(&plain, text);
    unsigned width = pl_terminal_width(sink->fd);
    for (const char *rest = pl_buffer_text(&plain); *rest; lead = "") {
        size_t used;
        size_t length = pl_text_fit(rest, width < NARROWEST ? SIZE_MAX : width - INDENT - 1, &used);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
        length = space && space > rest ? (size_t)(space - rest) : PL_MAX(length, 1);
        pl_buffer_print(&sink->waiting, "%-*s%.*s\n", INDENT, lead, (int)length, rest);
        rest += length + strspn(rest + length, " ");
    }
    sink->waiting.failed |= plain.failed;
}

static void put_option(struct pl_buffer *output, const char *name, const char *value)
{
    if (!*value)
        return;
    pl_buffer_print(output, " --%s ", name);
    pl_put_shell_word(output, value);
}

static void put_link(struct pl_buffer *output, const struct pl_table *findings, uint32_t row)
{
    const char *view = pl_cell_text(findings, row, "view");
    const char *series = pl_cell_text(findings, row, "series");
    const char *function = pl_cell_text(findings, row, "function");
    /* Without a chart to print, the table that explains the stretch or the thread serves better. */
    if (pl_equals(view, "timeline") && !*series)
        view = *function ? "functions" : "thread-times";
    pl_buffer_print(output, "%*sSee:", INDENT, "");
    put_option(output, "view", view);
    put_option(output, "series", series);
    if (pl_equals(view, "source") || pl_equals(view, "call-paths"))
        put_option(output, pl_equals(view, "source") ? "function" : "filter", function);
    put_option(output, "source", pl_cell_text(findings, row, "source"));
    if (!isnan(pl_cell_real(findings, row, "from")))
        pl_buffer_print(output, " --from %.3f --to %.3f", pl_cell_real(findings, row, "from"),
                        pl_cell_real(findings, row, "to"));
    if (pl_cell_integer(findings, row, "tid") != PL_NO_VALUE)
        pl_buffer_print(output, " --tid %" PRId64, pl_cell_integer(findings, row, "tid"));
    pl_buffer_print(output, "\n");
}

struct pl_error *pl_print_findings(const struct pl_table *findings)
{
    PL_AUTO_SINK struct pl_sink sink = {.fd = fileno(stdout), .name = "the output"};
    if (!pl_table_row_count(findings))
        pl_buffer_print(&sink.waiting, "Nothing stands out.\n");
    for (uint32_t row = 0; row < pl_table_row_count(findings); row++) {
        pl_buffer_print(&sink.waiting, "%s", row ? "\n" : "");
        put_paragraph(&sink, "*", pl_cell_text(findings, row, "finding"));
        put_paragraph(&sink, "", pl_cell_text(findings, row, "evidence"));
        put_paragraph(&sink, "", pl_cell_text(findings, row, "advice"));
        put_link(&sink.waiting, findings, row);
    }
    return pl_sink_flush(&sink);
}

struct pl_error *pl_print_headlines(struct pl_report *report, const struct pl_query *query)
{
    struct pl_query own = {.size = sizeof own,
                           .view = PL_VIEW_FINDINGS,
                           .flags = query->flags & PL_QUERY_NO_INLINE,
                           .selection = query->selection};
    PL_AUTO_TABLE struct pl_table *findings = NULL;
    PL_TRY(pl_query_run(report, &own, NULL, &findings));
    PL_AUTO_SINK struct pl_sink sink = {.fd = fileno(stdout), .name = "the output"};
    for (uint32_t row = 0; row < pl_table_row_count(findings); row++)
        put_paragraph(&sink, "*", pl_cell_text(findings, row, "finding"));
    if (pl_table_row_count(findings))
        pl_buffer_print(&sink.waiting, "%*s--view findings has the evidence.\n\n", INDENT, "");
    return pl_sink_flush(&sink);
}
