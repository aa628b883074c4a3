/* The call graph. */
#include <math.h>
#include <stdio.h>

#include "query/cells.h"
#include "query/formats/markup.h"
#include "query/formats/pictures.h"

enum {
    MARGIN = 24,
    PADDING = 8,
    HEAD_LENGTH = 9,
    HEAD_HALF_WIDTH = 5,
    THICKEST = 5,
    LABEL_WIDTH = 48,
    LABEL_HEIGHT = 16,
};

struct point {
    int x;
    int y;
};

static bool take_point(const char **text, struct point *point)
{
    char *end;
    if (!**text)
        return false;
    point->x = MARGIN + (int)strtol(*text, &end, 10);
    point->y = MARGIN + (int)strtol(end + 1, &end, 10);
    *text = end;
    return true;
}

static struct pl_box box_of(const struct pl_table *boxes, uint32_t row)
{
    return (struct pl_box){MARGIN + (int)pl_cell_integer(boxes, row, "x"),
                           MARGIN + (int)pl_cell_integer(boxes, row, "y"),
                           (int)pl_cell_integer(boxes, row, "width"),
                           (int)pl_cell_integer(boxes, row, "height")};
}

static struct point find_extent(const struct pl_table *boxes, const struct pl_table *edges)
{
    struct point extent = {0};
    for (uint32_t row = 0; row < pl_table_row_count(boxes); row++) {
        struct pl_box box = box_of(boxes, row);
        extent = (struct point){PL_MAX(extent.x, box.x + box.width),
                                PL_MAX(extent.y, box.y + box.height)};
    }
    for (uint32_t row = 0; row < pl_table_row_count(edges); row++) {
        const char *points = pl_cell_text(edges, row, "points");
        for (struct point point; take_point(&points, &point);)
            extent.x = PL_MAX(extent.x, point.x + LABEL_WIDTH);
    }
    return extent;
}

static void draw_edge(const struct pl_table *edges, uint32_t row, struct pl_buffer *output)
{
    const char *points = pl_cell_text(edges, row, "points");
    struct point from;
    if (!take_point(&points, &from))
        return;
    double percent = pl_cell_real(edges, row, "samples_percent");
    uint32_t color = pl_blend(PL_RULE, PL_MUTED, 0.35 + sqrt(percent / 100));
    int direction = pl_cell_integer(edges, row, "is_back") ? -1 : 1;
    struct point middle = from;
    pl_buffer_print(output, "<path d=\"M%d %d", from.x, from.y);
    for (struct point to; take_point(&points, &to); from = to) {
        to.y -= *points ? 0 : direction * HEAD_LENGTH;
        middle = (struct point){(from.x + to.x) / 2, (from.y + to.y) / 2};
        pl_buffer_print(output, "C%d %d %d %d %d %d", from.x, middle.y, to.x, middle.y, to.x, to.y);
    }
    pl_buffer_print(output, "\" fill=\"none\" stroke=\"#%06x\" stroke-width=\"%d\"%s/>", color,
                    1 + (int)((THICKEST - 1) * sqrt(percent / 100)),
                    pl_cell_integer(edges, row, "is_indirect") ? " stroke-dasharray=\"6 4\"" : "");
    pl_buffer_print(output, "<path d=\"M%d %dh%dl%d %dz\" fill=\"#%06x\"/>",
                    from.x - HEAD_HALF_WIDTH, from.y, 2 * HEAD_HALF_WIDTH, -HEAD_HALF_WIDTH,
                    direction * HEAD_LENGTH, color);
    char share[16];
    snprintf(share, sizeof share, "%.1f%%", percent);
    /* Beside the head, on the side that the line does not come from. */
    bool is_left = middle.x > from.x;
    pl_svg_label(output,
                 (struct pl_box){is_left ? from.x - PADDING - LABEL_WIDTH : from.x + PADDING,
                                 from.y - LABEL_HEIGHT / 2, LABEL_WIDTH, LABEL_HEIGHT},
                 PL_LABEL_MUTED | (is_left ? PL_LABEL_RIGHT : 0U), share);
    pl_buffer_print(output, "\n");
}

static void draw_box(const struct pl_table *boxes, uint32_t row, struct pl_buffer *output)
{
    struct pl_box box = box_of(boxes, row);
    double heat = sqrt(pl_cell_real(boxes, row, "heat"));
    pl_buffer_print(output, "<g><title>");
    pl_put_markup(output, pl_cell_text(boxes, row, "function"));
    pl_buffer_print(output,
                    "</title><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"6\" "
                    "fill=\"#%06x\" stroke=\"#%06x\"/>",
                    box.x, box.y, box.width, box.height,
                    pl_blend(PL_PAPER, pl_blend(PL_WARM, PL_HOT, heat), 0.08 + 0.62 * heat),
                    pl_cell_integer(boxes, row, "is_match") ? PL_MATCH
                                                            : pl_blend(PL_RULE, PL_MUTED, 0.4));
    struct pl_box line = {box.x + PADDING, box.y + PADDING / 2, box.width - 2 * PADDING,
                          (box.height - PADDING) / 2};
    pl_svg_label(output, line,
                 PL_LABEL_BOLD | (pl_cell_integer(boxes, row, "is_inlined") ? PL_LABEL_ITALIC : 0U),
                 pl_cell_text(boxes, row, "function"));
    char costs[64];
    snprintf(costs, sizeof costs, "%.1f%% total, %.1f%% self%s",
             pl_cell_real(boxes, row, "total_percent"), pl_cell_real(boxes, row, "self_percent"),
             pl_cell_integer(boxes, row, "is_recursive") ? " ↻" : "");
    line.y += line.height;
    pl_svg_label(output, line, PL_LABEL_MUTED, costs);
    pl_buffer_print(output, "</g>\n");
}

struct pl_error *pl_draw_call_graph(struct pl_request *request, struct pl_buffer *output)
{
    PL_AUTO_TABLE struct pl_table *boxes = NULL;
    PL_AUTO_TABLE struct pl_table *edges = NULL;
    struct pl_query query = request->query;
    query.view = PL_VIEW_CALL_GRAPH_BOXES;
    PL_TRY(pl_request_view(request, query, &boxes));
    if (pl_cell_integer(boxes, 0, "layer") == PL_NO_VALUE)
        return pl_error_advise(
            pl_error_create(PL_ERROR_LIMIT, "the graph has too many boxes to draw"),
            "set a lower limit");
    query.view = PL_VIEW_CALL_GRAPH;
    PL_TRY(pl_request_view(request, query, &edges));
    struct point extent = find_extent(boxes, edges);
    pl_svg_begin(output, extent.x + MARGIN, extent.y + MARGIN);
    for (uint32_t row = pl_table_row_count(edges); row-- > 0;)
        draw_edge(edges, row, output);
    for (uint32_t row = 0; row < pl_table_row_count(boxes); row++)
        draw_box(boxes, row, output);
    pl_svg_end(output);
    return NULL;
}
