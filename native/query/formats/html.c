/* One page that sums up a report. It has no script and loads nothing, and says so to the browser.
 */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "query/cells.h"
#include "query/formats/exports.h"
#include "query/formats/markup.h"
#include "query/formats/pictures.h"
#include "query/phrase.h"

enum {
    MOST_ROWS = 15,
    GRAPH_BOXES = 20,
};

static const double LEAST_PERCENT = 0.05;

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    "body{font:14px/1.45 system-ui,sans-serif;color:#1f2328;background:#fff;max-width:1200px;"
    "margin:24px auto;padding:0 16px;overflow-wrap:anywhere}\n"
    "h1{font-size:22px;margin:0}h2{font-size:16px;margin:28px 0 8px}p{margin:2px 0}\n"
    ".muted,th,footer{color:#6b7078}footer{margin-top:32px}\n"
    ".note{border-left:4px solid #246ed6;background:#f1f6fd;padding:6px 12px;margin:8px 0}\n"
    ".doubt{border-color:#fcbe32;background:#fff7e3}\n"
    "table{border-collapse:collapse;width:100%}th{font-weight:500;text-align:left}\n"
    "th,td{padding:3px 8px;border-bottom:1px solid #eceded;vertical-align:top}\n"
    ".figure{text-align:right;white-space:nowrap;width:72px;font-variant-numeric:tabular-nums}\n"
    "td.text{min-width:120px}td div{max-height:4.35em;overflow-y:auto}\n"
    "body>svg{max-width:100%;height:auto;display:block}\n"
    "</style>\n";

struct column {
    const char *name; /* null ends a list */
    const char *title;
};

/* The first column is the cost that orders the rows. The negligible ones are left out. */
struct section {
    const char *title;
    enum pl_view view;
    struct column columns[7];
};

static const struct section SECTIONS[] = {
    {"Costliest functions",
     PL_VIEW_FUNCTIONS,
     {{"self_percent", "Self"},
      {"self", "Samples"},
      {"total_percent", "Total"},
      {"function", "Function"},
      {"file", "Location"},
      {"image", "Image"}}},
    {"Costliest lines",
     PL_VIEW_LINES,
     {{"self_percent", "Self"}, {"self", "Samples"}, {"file", "Line"}, {"function", "Function"}}},
    {"Threads",
     PL_VIEW_THREADS,
     {{"samples_percent", "Share"},
      {"samples", "Samples"},
      {"tid", "Thread id"},
      {"thread", "Thread"},
      {"process", "Process"}}},
};

static void put_element(struct pl_buffer *output, const char *start, const char *text,
                        const char *end)
{
    pl_buffer_print(output, "%s", start);
    pl_put_markup(output, text);
    pl_buffer_print(output, "%s", end);
}

static void put_ids(struct pl_buffer *output, const char *name, const uint32_t *ids, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        pl_buffer_print(output, "%s%s", index ? ", " : " · ", index ? "" : name);
        pl_buffer_print(output, "%s%u", index ? "" : " ", ids[index]);
    }
}

static void put_spans(struct pl_buffer *output, const struct pl_selection *selection)
{
    if (!selection->span)
        return;
    put_element(output, " · inside the spans “", selection->span, "”");
    if (selection->span_min_ns)
        pl_buffer_print(output, " of at least %s",
                        pl_say_amount((double)selection->span_min_ns / PL_NS_PER_SECOND, "s").text);
    if (selection->span_count)
        pl_buffer_print(output, ", the %" PRIu64 " longest", selection->span_count);
}

static struct pl_error *put_heading(struct pl_request *request, struct pl_buffer *output)
{
    PL_AUTO_TABLE struct pl_table *info = NULL;
    PL_AUTO_TABLE struct pl_table *summary = NULL;
    PL_TRY(pl_request_view(request, (struct pl_query){.view = PL_VIEW_INFO}, &info));
    PL_TRY(pl_request_view(request, (struct pl_query){.view = PL_VIEW_SUMMARY}, &summary));
    const char *name = pl_path_name(pl_cell_text(info, 0, "input"));
    pl_buffer_print(output, "%s", HEAD);
    put_element(output, "<title>Profile of ", name, "</title>\n</head>\n<body>\n");
    put_element(output, "<h1>Profile of ", name, "</h1>\n");
    put_element(output, "<p><code>", pl_cell_text(info, 0, "command"), "</code></p>\n");
    uint32_t row = pl_table_find_row(summary, pl_table_find_column(summary, "is_selected"), 1);
    struct pl_stretch stretch = pl_request_stretch(request);
    pl_buffer_print(output, "<p class=\"muted\">%" PRId64 " samples",
                    pl_cell_integer(summary, row, "samples"));
    if (request->source != PL_NONE)
        put_element(output, " of ", pl_request_source_name(request), "");
    pl_buffer_print(output, " · from %.3f s to %.3f s", stretch.from, stretch.to);
    const struct pl_selection *selection = &request->selection;
    put_ids(output, "process", selection->pids, selection->pid_count);
    put_ids(output, "thread", selection->tids, selection->tid_count);
    put_ids(output, "core", selection->cpus, selection->cpu_count);
    put_spans(output, selection);
    put_element(output, " · ", pl_cell_text(info, 0, "arch"), "");
    int64_t cores = pl_cell_integer(info, 0, "cores");
    pl_buffer_print(output, ", %" PRId64 " core%s</p>\n", cores, cores == 1 ? "" : "s");
    return NULL;
}

static struct pl_error *put_findings(struct pl_request *request, struct pl_buffer *output)
{
    PL_AUTO_TABLE struct pl_table *findings = NULL;
    PL_TRY(pl_request_view(request, (struct pl_query){.view = PL_VIEW_FINDINGS}, &findings));
    for (uint32_t row = 0; row < pl_table_row_count(findings); row++) {
        bool is_doubt = pl_equals(pl_cell_text(findings, row, "kind"), "untrusted");
        pl_buffer_print(output, "%s<div class=\"note%s\">", row ? "" : "<h2>Findings</h2>\n",
                        is_doubt ? " doubt" : "");
        put_element(output, "<p><b>", pl_cell_text(findings, row, "finding"), "</b></p>");
        put_element(output, "<p>", pl_cell_text(findings, row, "evidence"), "</p>");
        put_element(output, "<p class=\"muted\">", pl_cell_text(findings, row, "advice"),
                    "</p></div>\n");
    }
    return NULL;
}

static void put_cell(const struct pl_table *table, uint32_t row, const char *name, bool has_bar,
                     struct pl_buffer *output)
{
    enum pl_column_format format = pl_table_column_format(table, pl_table_find_column(table, name));
    if (pl_equals(name, "file")) {
        int64_t line = pl_cell_integer(table, row, "line");
        put_element(output, "<td class=\"text muted\">",
                    pl_path_name(pl_cell_text(table, row, name)), "");
        if (line > 0)
            pl_buffer_print(output, ":%" PRId64, line);
    } else if (format == PL_FORMAT_TEXT) {
        put_element(output, "<td class=\"text\"><div>", pl_cell_text(table, row, name), "</div>");
    } else if (format == PL_FORMAT_PERCENT) {
        double percent = pl_cell_real(table, row, name);
        pl_buffer_print(output, "<td class=\"figure\"");
        if (has_bar)
            pl_buffer_print(output,
                            " style=\"background:linear-gradient(90deg,#f9c4b7 %d%%,#fff 0)\"",
                            (int)ceil(percent));
        pl_buffer_print(output, ">%.1f%%", percent);
    } else {
        pl_buffer_print(output, "<td class=\"figure\">%" PRId64, pl_cell_integer(table, row, name));
    }
    pl_buffer_print(output, "</td>");
}

static struct pl_error *put_section(struct pl_request *request, const struct section *section,
                                    struct pl_buffer *output)
{
    /* The view of threads ignores a selection of them. */
    if (section->view == PL_VIEW_THREADS &&
        (request->selection.pid_count || request->selection.tid_count))
        return NULL;
    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_request_view(
        request, (struct pl_query){.view = section->view, .flags = PL_QUERY_NO_INSTANCES}, &table));
    uint32_t cost = pl_table_find_column(table, section->columns[0].name);
    PL_TRY(pl_table_sort(table, cost, true));
    pl_buffer_print(output, "<h2>%s</h2>\n<table>\n<tr>", section->title);
    for (const struct column *column = section->columns; column->name; column++) {
        bool is_text = pl_table_column_type(table, pl_table_find_column(table, column->name)) ==
                       PL_COLUMN_TEXT;
        pl_buffer_print(output, "<th%s>%s</th>", is_text ? "" : " class=\"figure\"", column->title);
    }
    for (uint32_t row = 0; row < MOST_ROWS && pl_table_real(table, row, cost) >= LEAST_PERCENT;
         row++) {
        pl_buffer_print(output, "</tr>\n<tr>");
        for (const struct column *column = section->columns; column->name; column++)
            put_cell(table, row, column->name, column == section->columns, output);
    }
    pl_buffer_print(output, "</tr>\n</table>\n");
    return NULL;
}

struct pl_error *pl_write_html(struct pl_request *request, struct pl_sink *sink)
{
    struct pl_buffer *output = &sink->waiting;
    request->query = (struct pl_query){.flags = request->query.flags &
                                                (PL_QUERY_NO_INLINE | PL_QUERY_MERGE_THREADS),
                                       .limit = GRAPH_BOXES};
    PL_TRY(put_heading(request, output));
    PL_TRY(put_findings(request, output));
    pl_buffer_print(output, "<h2>Timeline</h2>\n");
    PL_TRY(pl_draw_timeline(request, output));
    pl_buffer_print(output, "<h2>Flame graph</h2>\n");
    PL_TRY(pl_draw_flame_graph(request, output));
    for (size_t index = 0; index < PL_COUNT_OF(SECTIONS); index++)
        PL_TRY(put_section(request, &SECTIONS[index], output));
    pl_buffer_print(output, "<h2>Call graph</h2>\n");
    PL_TRY(pl_draw_call_graph(request, output));
    pl_buffer_print(output,
                    "<footer>Made by Pathline " PL_VERSION ".</footer>\n</body>\n</html>\n");
    return NULL;
}
