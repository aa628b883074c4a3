/* Flame graphs, of one run and of a comparison. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "query/cells.h"
#include "query/formats/markup.h"
#include "query/formats/pictures.h"
#include "query/phrase.h"

enum {
    ROW_HEIGHT = 18,
    HEADING_HEIGHT = 24,
    PADDING = 4,
    FIGURE_WIDTH = 64,
    DEEPEST = 512,
};

struct look {
    uint32_t color;
    char figure[32]; /* at the box's right end */
    char details[256];
};

struct flame {
    const struct pl_table *boxes;
    void (*style)(const struct flame *flame, uint32_t row, struct look *look);
    const char *headings[2];
    bool is_inverted;
    double largest_self;
    const char *unit;
};

static void draw_box(const struct flame *flame, uint32_t row, struct pl_box box,
                     struct pl_buffer *output)
{
    const char *name = pl_cell_text(flame->boxes, row, "function");
    struct look look;
    flame->style(flame, row, &look);
    pl_buffer_print(output, "<g><title>");
    pl_put_markup(output, name);
    pl_buffer_print(output, "\n%s</title>", look.details);
    pl_svg_fill(output, box, look.color);
    box.x += PADDING;
    box.width -= 2 * PADDING;
    int used = pl_svg_label(
        output, box, pl_cell_integer(flame->boxes, row, "is_inlined") ? PL_LABEL_ITALIC : 0, name);
    if (box.width - used > FIGURE_WIDTH)
        pl_svg_label(output, box, PL_LABEL_RIGHT | PL_LABEL_MUTED, look.figure);
    pl_buffer_print(output, "</g>\n");
}

static void draw(const struct flame *flame, struct pl_buffer *output)
{
    const struct pl_table *boxes = flame->boxes;
    const int width = PL_PICTURE_WIDTH - 2 * PL_PICTURE_MARGIN;
    int levels = 0;
    for (uint32_t row = 0; row < pl_table_row_count(boxes); row++)
        levels = PL_MAX(levels, (int)pl_cell_integer(boxes, row, "depth") + 1);
    int top = PL_PICTURE_MARGIN + HEADING_HEIGHT * (flame->headings[1] ? 2 : 1);
    pl_svg_begin(output, PL_PICTURE_WIDTH, top + levels * ROW_HEIGHT + PL_PICTURE_MARGIN);
    for (int line = 0; line < (int)PL_COUNT_OF(flame->headings) && flame->headings[line]; line++)
        pl_svg_label(output,
                     (struct pl_box){PL_PICTURE_MARGIN, PADDING + line * HEADING_HEIGHT, width,
                                     HEADING_HEIGHT},
                     flame->headings[1] && !line ? PL_LABEL_BOLD : PL_LABEL_MUTED,
                     flame->headings[line]);
    for (uint32_t row = 0; row < pl_table_row_count(boxes); row++) {
        int depth = (int)pl_cell_integer(boxes, row, "depth");
        double x = pl_cell_real(boxes, row, "x");
        int left = (int)lround(x * width);
        int right = (int)lround((x + pl_cell_real(boxes, row, "width")) * width);
        struct pl_box box = {PL_PICTURE_MARGIN + left,
                             top + (flame->is_inverted ? depth : levels - 1 - depth) * ROW_HEIGHT,
                             PL_MAX(1, right - left - 1), ROW_HEIGHT - 1};
        draw_box(flame, row, box, output);
    }
    pl_svg_end(output);
}

static uint32_t color_of_cost(const struct flame *flame, uint32_t row)
{
    const struct pl_table *boxes = flame->boxes;
    const char *name = pl_cell_text(boxes, row, "function");
    /* The name's part in the colour tells neighbours apart. */
    double shade = (double)(pl_hash_bytes(name, strlen(name)) % 100) / 100;
    if (pl_cell_integer(boxes, row, "is_match"))
        return pl_blend(PL_PAPER, PL_MATCH, 0.6);
    if (!pl_equals(pl_cell_text(boxes, row, "kind"), "function") || *name == '[')
        return PL_RULE;
    if (pl_cell_integer(boxes, row, "is_kernel"))
        return pl_blend(PL_PAPER, PL_COOL, 0.3 + 0.18 * shade);
    double self = pl_cell_real(boxes, row, "self_percent");
    double heat = self > 0 ? sqrt(self / flame->largest_self) : 0;
    return pl_blend(PL_PAPER, pl_blend(PL_WARM, PL_HOT, 0.3 * shade + 0.75 * heat),
                    0.62 + 0.16 * heat);
}

static void style_cost(const struct flame *flame, uint32_t row, struct look *look)
{
    const struct pl_table *boxes = flame->boxes;
    look->color = color_of_cost(flame, row);
    snprintf(look->figure, sizeof look->figure, "%.1f%%",
             pl_cell_real(boxes, row, "total_percent"));
    snprintf(look->details, sizeof look->details, "total %s (%" PRId64 " samples), self %.1f%%",
             look->figure, pl_cell_integer(boxes, row, "total"),
             pl_cell_real(boxes, row, "self_percent"));
}

struct pl_error *pl_draw_flame_graph(struct pl_request *request, struct pl_buffer *output)
{
    struct pl_query query = request->query;
    query.view = PL_VIEW_FLAME_GRAPH;
    query.min_percent = fmax(query.min_percent, PL_NARROWEST_BOX_PERCENT);
    query.depth = query.depth ? query.depth : DEEPEST;
    PL_AUTO_TABLE struct pl_table *boxes = NULL;
    PL_TRY(pl_request_view(request, query, &boxes));
    struct flame flame = {
        boxes,
        style_cost,
        {"Boxes are as wide as their total cost, and redder with more of their own. The kernel is "
         "blue, and inlined functions are in italics."},
        .is_inverted = pl_request_has(request, PL_QUERY_BOTTOM_UP),
    };
    for (uint32_t row = 0; row < pl_table_row_count(boxes); row++)
        flame.largest_self = fmax(flame.largest_self, pl_cell_real(boxes, row, "self_percent"));
    draw(&flame, output);
    return NULL;
}

static void style_difference(const struct flame *flame, uint32_t row, struct look *look)
{
    const struct pl_table *boxes = flame->boxes;
    double heat = pl_cell_real(boxes, row, "heat");
    double difference = pl_cell_real(boxes, row, "total_difference");
    look->color =
        heat == 0 ? pl_blend(PL_PAPER, PL_RULE, 0.8)
                  : pl_blend(PL_PAPER, heat > 0 ? PL_HOT : PL_COOL, 0.2 + 0.55 * sqrt(fabs(heat)));
    snprintf(look->figure, sizeof look->figure, "%s%.24s", heat != 0 && difference > 0 ? "+" : "",
             heat == 0 ? "" : pl_say_amount(difference, *flame->unit == 's' ? "s" : "").text);
    snprintf(look->details, sizeof look->details, "%s (%.1f%%) before, %s (%.1f%%) after%s",
             pl_say_amount(pl_cell_real(boxes, row, "total_before"), flame->unit).text,
             pl_cell_real(boxes, row, "total_before_percent"),
             pl_say_amount(pl_cell_real(boxes, row, "total_after"), flame->unit).text,
             pl_cell_real(boxes, row, "total_after_percent"), heat == 0 ? ": within noise" : "");
}

void pl_draw_difference_graph(const struct pl_table *boxes, const struct pl_table *summary,
                              struct pl_buffer *output)
{
    struct flame flame = {
        boxes,
        style_difference,
        {pl_cell_text(summary, 0, "text"),
         "Red costs more than before, blue less, and grey is within noise. A box is as wide as its "
         "parts are on their costlier side."},
        .unit = pl_cell_text(summary, 0, "unit"),
    };
    draw(&flame, output);
}
