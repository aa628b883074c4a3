/* Views as SVG. A picture has no script and needs no other file, and can stand inside a page. */
#ifndef PL_QUERY_FORMATS_PICTURES_H
#define PL_QUERY_FORMATS_PICTURES_H

#include "query/formats/sink.h"
#include "query/request.h"
#include "query/table.h"

/* About a pixel. */
#define PL_NARROWEST_BOX_PERCENT 0.1

/* Each reads from the request's query what its view reads. */
struct pl_error *pl_draw_flame_graph(struct pl_request *request, struct pl_buffer *output);
struct pl_error *pl_draw_call_graph(struct pl_request *request, struct pl_buffer *output);
struct pl_error *pl_draw_timeline(struct pl_request *request, struct pl_buffer *output);

/* From a comparison's views `flame-graph` and `summary`. */
void pl_draw_difference_graph(const struct pl_table *boxes, const struct pl_table *summary,
                              struct pl_buffer *output);

#endif
