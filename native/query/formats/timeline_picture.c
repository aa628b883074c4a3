/* The timeline: a chart for each series, above a heat map of the busiest threads. */
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "query/cells.h"
#include "query/formats/markup.h"
#include "query/formats/pictures.h"
#include "query/phrase.h"

enum {
    BINS = 320,
    BIN_WIDTH = 3,
    PLOT_WIDTH = BINS * BIN_WIDTH,
    PLOT_LEFT = PL_PICTURE_WIDTH - PL_PICTURE_MARGIN - PLOT_WIDTH,
    NAME_WIDTH = PLOT_LEFT - 2 * PL_PICTURE_MARGIN,
    LINE_HEIGHT = 18,
    RULER_HEIGHT = 30,
    CHART_HEIGHT = 52,
    GAP = 10,
    MOST_CHARTS = 16,
    MOST_THREADS = 16,
    MOST_TICKS = 12,
};

struct picture {
    struct pl_request *request;
    struct pl_buffer body;
    int bottom;
    double from; /* seconds */
    double to;
};

static void picture_deinit(struct picture *picture)
{
    pl_buffer_deinit(&picture->body);
}

static int x_of(const struct picture *picture, double seconds)
{
    return PLOT_LEFT +
           (int)lround(PLOT_WIDTH * (seconds - picture->from) / (picture->to - picture->from));
}

static struct pl_box column_of(const struct picture *picture, const struct pl_table *bins,
                               uint32_t row)
{
    double time = pl_cell_real(bins, row, "time");
    int left = x_of(picture, time);
    return (struct pl_box){left, picture->bottom,
                           x_of(picture, time + pl_cell_real(bins, row, "duration")) - left, 0};
}

static void draw_name(struct picture *picture, int line, unsigned style, const char *text)
{
    struct pl_box box = {PL_PICTURE_MARGIN, picture->bottom + line * LINE_HEIGHT, NAME_WIDTH,
                         LINE_HEIGHT};
    pl_svg_label(&picture->body, box, style, text);
}

static struct pl_error *draw_chart(struct picture *picture, const char *series, const char *title,
                                   bool is_rate)
{
    struct pl_query query = {
        .view = PL_VIEW_TIMELINE, .series = &series, .series_count = 1, .bins = BINS};
    PL_AUTO_TABLE struct pl_table *bins = NULL;
    PL_TRY(pl_request_view(picture->request, query, &bins));
    double highest = 0;
    double lowest = 0;
    for (uint32_t row = 0; row < pl_table_row_count(bins); row++) {
        double mean = pl_cell_real(bins, row, "mean");
        highest = isfinite(mean) ? fmax(highest, mean) : highest;
        lowest = isfinite(mean) ? fmin(lowest, mean) : lowest;
    }
    const char *unit = pl_cell_text(bins, 0, "unit");
    char peak[96];
    snprintf(peak, sizeof peak, "up to %s%s", pl_say_amount(highest, unit).text,
             is_rate ? "/s" : "");
    draw_name(picture, 0, PL_LABEL_BOLD, title);
    draw_name(picture, 1, PL_LABEL_MUTED, peak);
    pl_svg_fill(&picture->body,
                (struct pl_box){PLOT_LEFT, picture->bottom, PLOT_WIDTH, CHART_HEIGHT},
                pl_blend(PL_PAPER, PL_RULE, 0.3));
    double range = pl_equals(unit, "%") ? fmax(100, highest - lowest) : highest - lowest;
    double scale = range > 0 ? CHART_HEIGHT / range : 0;
    int zero = picture->bottom + CHART_HEIGHT + (int)lround(lowest * scale);
    pl_buffer_print(&picture->body, "<path fill=\"#%06x\" d=\"", pl_blend(PL_PAPER, PL_COOL, 0.75));
    for (uint32_t row = 0; row < pl_table_row_count(bins); row++) {
        struct pl_box column = column_of(picture, bins, row);
        double height = pl_cell_real(bins, row, "mean") * scale;
        if (isfinite(height) && height != 0)
            pl_buffer_print(&picture->body, "M%d %dv%dh%dV%dz", column.x, zero,
                            -(int)(height > 0 ? ceil(height) : floor(height)), column.width, zero);
    }
    pl_buffer_print(&picture->body, "\"/>\n");
    picture->bottom += CHART_HEIGHT + GAP;
    return NULL;
}

static struct pl_error *draw_charts(struct picture *picture)
{
    const struct pl_query *query = &picture->request->query;
    PL_AUTO_TABLE struct pl_table *all = NULL;
    PL_TRY(pl_request_view(picture->request,
                           (struct pl_query){.view = PL_VIEW_SERIES, .filter = query->filter},
                           &all));
    uint32_t known = pl_table_row_count(all);
    uint32_t count = query->series_count ? query->series_count : PL_MIN(known, MOST_CHARTS);
    for (uint32_t index = 0; index < count; index++) {
        const char *series =
            query->series_count ? query->series[index] : pl_cell_text(all, index, "series");
        uint32_t row = 0;
        while (row < known && !pl_equals(pl_cell_text(all, row, "series"), series))
            row++;
        PL_TRY(draw_chart(picture, series, row < known ? pl_cell_text(all, row, "title") : series,
                          row < known && !pl_equals(pl_cell_text(all, row, "class"), "absolute")));
    }
    return NULL;
}

static void draw_thread(struct picture *picture, const struct pl_table *states, int64_t id)
{
    for (uint32_t row = 0; row < pl_table_row_count(states); row++) {
        double running = pl_cell_real(states, row, "running_percent") / 100;
        if (pl_cell_integer(states, row, "id") != id || !(running > 0))
            continue;
        struct pl_box column = column_of(picture, states, row);
        column.height = LINE_HEIGHT - 2;
        pl_svg_fill(&picture->body, column,
                    pl_blend(PL_PAPER, pl_blend(PL_WARM, PL_HOT, running), 0.35 + 0.6 * running));
    }
    pl_buffer_print(&picture->body, "\n");
}

static struct pl_error *draw_threads(struct picture *picture)
{
    struct pl_request *request = picture->request;
    PL_AUTO_TABLE struct pl_table *times = NULL;
    PL_TRY(pl_request_thread_times(request, &request->selection, &times));
    if (!times)
        return NULL;
    uint32_t tids[MOST_THREADS];
    struct pl_selection selection = pl_request_selection(request);
    selection.tids = tids;
    for (selection.tid_count = 0; selection.tid_count < MOST_THREADS &&
                                  pl_cell_real(times, selection.tid_count, "running") > 0;
         selection.tid_count++)
        tids[selection.tid_count] = (uint32_t)pl_cell_integer(times, selection.tid_count, "tid");
    if (!selection.tid_count)
        return NULL;
    PL_AUTO_TABLE struct pl_table *states = NULL;
    PL_TRY(pl_request_view(
        request,
        (struct pl_query){.view = PL_VIEW_THREAD_STATES, .selection = &selection, .bins = BINS},
        &states));
    draw_name(picture, 0, PL_LABEL_BOLD, "Busiest threads");
    picture->bottom += LINE_HEIGHT;
    for (uint32_t row = 0; row < selection.tid_count; row++) {
        const char *name = pl_arena_format(&request->arena, "%s %u",
                                           pl_cell_text(times, row, "thread"), tids[row]);
        PL_TRY_ALLOC(name);
        draw_name(picture, 0, 0, name);
        pl_svg_fill(&picture->body,
                    (struct pl_box){PLOT_LEFT, picture->bottom, PLOT_WIDTH, LINE_HEIGHT - 2},
                    pl_blend(PL_PAPER, PL_RULE, 0.3));
        draw_thread(picture, states, pl_cell_integer(times, row, "id"));
        picture->bottom += LINE_HEIGHT;
    }
    return NULL;
}

static void draw_ruler(const struct picture *picture, struct pl_buffer *output)
{
    const int label_width = 80;
    const int tick_height = 5;
    double rough = (picture->to - picture->from) / MOST_TICKS;
    double power = pow(10, floor(log10(rough)));
    double step = power * (rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    double first = ceil(picture->from / step);
    for (int tick = 0; tick <= MOST_TICKS && (first + tick) * step <= picture->to; tick++) {
        double time = (first + tick) * step;
        int x = x_of(picture, time);
        char text[48];
        snprintf(text, sizeof text, "%.*f s", (int)fmax(0, -floor(log10(step))), time);
        pl_svg_fill(output, (struct pl_box){x, RULER_HEIGHT - tick_height, 1, tick_height},
                    PL_MUTED);
        if (x + label_width / 4 < PL_PICTURE_WIDTH)
            pl_svg_label(
                output, (struct pl_box){x - label_width / 2, tick_height, label_width, LINE_HEIGHT},
                PL_LABEL_MUTED | PL_LABEL_CENTRE, text);
    }
}

struct pl_error *pl_draw_timeline(struct pl_request *request, struct pl_buffer *output)
{
    PL_CLEANUP(picture_deinit)
    struct picture picture = {.request = request, .bottom = RULER_HEIGHT};
    struct pl_stretch stretch = pl_request_stretch(request);
    picture.from = stretch.from;
    picture.to = stretch.to;
    if (picture.to > picture.from) {
        PL_TRY(draw_charts(&picture));
        PL_TRY(draw_threads(&picture));
    }
    PL_TRY_ALLOC(!picture.body.failed);
    pl_svg_begin(output, PL_PICTURE_WIDTH, picture.bottom + PL_PICTURE_MARGIN);
    if (picture.to > picture.from)
        draw_ruler(&picture, output);
    pl_buffer_put(output, picture.body.data, picture.body.size);
    pl_svg_end(output);
    return NULL;
}
