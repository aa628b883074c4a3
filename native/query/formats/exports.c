/* Runs an export: picks its format. */
#include "query/formats/exports.h"

#include "base/c_locale.h"
#include "query/formats/pictures.h"

static struct pl_error *write_svg(struct pl_request *request, struct pl_sink *sink)
{
    switch (request->query.view) {
    case PL_VIEW_FLAME_GRAPH:
        return pl_draw_flame_graph(request, &sink->waiting);
    case PL_VIEW_CALL_GRAPH:
        return pl_draw_call_graph(request, &sink->waiting);
    case PL_VIEW_TIMELINE:
        return pl_draw_timeline(request, &sink->waiting);
    default:
        return pl_error_create(
            PL_ERROR_ARGUMENT,
            "only the flame graph, the call graph and the timeline are pictures");
    }
}

struct pl_error *pl_export(struct pl_report *report, const struct pl_query *query,
                           enum pl_export_format format, int fd, struct pl_cancel *cancel)
{
    PL_USE_C_LOCALE();
    static pl_export_writer *const writers[] = {
        [PL_EXPORT_FOLDED] = pl_write_folded,
        [PL_EXPORT_PPROF] = pl_write_pprof,
        [PL_EXPORT_PERFETTO] = pl_write_perfetto,
        [PL_EXPORT_HTML] = pl_write_html,
        [PL_EXPORT_SVG] = write_svg,
    };
    if ((size_t)format >= PL_COUNT_OF(writers))
        return pl_error_create(PL_ERROR_UNSUPPORTED,
                               "Pathline " PL_VERSION " has no export format %d", (int)format);
    PL_AUTO_REQUEST struct pl_request request;
    PL_TRY(pl_request_init(&request, report, query, cancel));
    PL_AUTO_SINK struct pl_sink sink = {.fd = fd, .name = "the export"};
    PL_TRY(writers[format](&request, &sink));
    return pl_sink_flush(&sink);
}
