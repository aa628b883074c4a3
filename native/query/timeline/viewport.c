/* Chooses the sheet for a viewport, and cuts it into bins. */
#include "query/timeline/viewport.h"

#include "query/stops.h"

enum {
    DEFAULT_BINS = 100,
    MAX_ROWS = 1 << 22,
    CELLS_PER_BIN = 8, /* a sheet that has fewer gives way to one of a narrower window */
    LEAST_NARROWING = 8,
    LEAST_BINS = 100, /* fewer get edges as sharp as so many would */
};

struct pl_error *pl_viewport_init(struct pl_viewport *viewport, struct pl_request *request)
{
    const struct pl_selection *selection = &request->selection;
    uint32_t bins = request->query.bins ? request->query.bins : DEFAULT_BINS;
    if (bins > PL_MAX_BINS)
        return pl_error_create(PL_ERROR_ARGUMENT, "a timeline has at most %u bins", PL_MAX_BINS);
    struct pl_span span = {selection->from_ns,
                           selection->to_ns ? selection->to_ns : pl_duration_ns(request->model)};
    *viewport = (struct pl_viewport){
        .request = request,
        .span = span,
        .bin_count = (uint32_t)PL_MIN(bins, span.to_ns - PL_MIN(span.from_ns, span.to_ns)),
        .core_count = selection->cpu_count ? 0 : pl_core_count(request->model),
    };
    if (selection->cpu_count)
        PL_TRY_ARRAY(&request->arena, viewport->has_core, PL_CORE_SLOTS);
    for (uint32_t index = 0; index < selection->cpu_count; index++) {
        uint32_t core = selection->cpus[index];
        if (core >= pl_core_count(request->model))
            continue;
        viewport->core_count += !viewport->has_core[core];
        viewport->has_core[core] = true;
    }
    PL_TRY(pl_select_threads(request, &request->arena, &viewport->has_thread));
    return pl_catalogue_make(request, &viewport->catalogue);
}

static uint64_t edge_ns(const struct pl_viewport *viewport, uint64_t bin)
{
    uint64_t length_ns = viewport->span.to_ns - viewport->span.from_ns;
    return viewport->span.from_ns + length_ns / viewport->bin_count * bin +
           length_ns % viewport->bin_count * bin / viewport->bin_count;
}

struct pl_span pl_viewport_bin(const struct pl_viewport *viewport, uint32_t bin)
{
    return (struct pl_span){edge_ns(viewport, bin), edge_ns(viewport, (uint64_t)bin + 1)};
}

struct pl_error *pl_viewport_count_rows(const struct pl_viewport *viewport, size_t *row_count)
{
    *row_count += viewport->bin_count;
    if (*row_count <= MAX_ROWS)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_ARGUMENT, "the answer would have over %u rows", MAX_ROWS),
        "ask for fewer bins, series, cores or threads");
}

static void feed_deinit(struct pl_feed *feed)
{
    pl_draft_deinit(&feed->draft);
    pl_arena_deinit(&feed->scratch);
}

static struct pl_error *build_sheet(void *context, struct pl_cached *cached)
{
    PL_CLEANUP(feed_deinit) struct pl_feed feed = *(const struct pl_feed *)context;
    enum pl_series_kind kind = feed.series->kind;
    if (kind == PL_SERIES_SAMPLES)
        PL_TRY(pl_feed_samples(&feed));
    else if (kind == PL_SERIES_ACTIVITY || kind == PL_SERIES_CONTENTION || kind == PL_SERIES_STATES)
        PL_TRY(pl_feed_schedule(&feed));
    else
        PL_TRY(pl_feed_counter(&feed));
    /* A program that a debugger holds is neither idle nor blocked. A level goes on meanwhile. */
    const struct pl_model *model = feed.request->model;
    for (size_t index = 0; kind != PL_SERIES_LEVEL && index < model->stops.count; index++) {
        struct pl_report_stop stop = pl_stop_at(model, index);
        if (!stop.others_ran)
            PL_TRY(pl_feed_gap(&feed, PL_UNKNOWN_CORE, (struct pl_span){stop.from_ns, stop.to_ns}));
    }
    struct pl_span afterwards = {pl_duration_ns(feed.request->model), UINT64_MAX};
    PL_TRY(pl_feed_gap(&feed, PL_UNKNOWN_CORE, afterwards));
    return pl_draft_finish(&feed.draft, cached);
}

static struct pl_error *get_sheet(struct pl_request *request, struct pl_feed *feed,
                                  struct pl_span window, const struct pl_sheet **sheet)
{
    /* The key holds only what shapes the sheet, so that more queries share it. */
    struct pl_selection shape = request->selection;
    shape.from_ns = window.from_ns;
    shape.to_ns = window.to_ns;
    if (!feed->has_thread)
        shape.pid_count = shape.tid_count = 0;
    if (!feed->has_core)
        shape.cpu_count = 0;
    const unsigned split_shift = 8;
    uint64_t variant =
        pl_pair(feed->series->stream, feed->split << split_shift | feed->series->kind);
    const void *value;
    feed->draft.window = window;
    PL_TRY(pl_request_derive_for(request, &shape, PL_DERIVED_SHEET, variant, build_sheet, feed,
                                 &value));
    *sheet = value;
    return NULL;
}

struct pl_error *pl_viewport_sheet(const struct pl_viewport *viewport,
                                   const struct pl_series *series, enum pl_split split,
                                   bool is_total, const struct pl_sheet **sheet)
{
    struct pl_request *request = viewport->request;
    const struct pl_request everything = {request->report, request->model,
                                          .cancel = request->cancel};
    struct pl_feed feed = {
        .request = &everything,
        .series = series,
        .split = split,
        .has_thread = series->has_threads && !is_total ? viewport->has_thread : NULL,
        .has_core = series->has_cores && split != PL_SPLIT_CORES ? viewport->has_core : NULL,
        .draft.owner_count = split == PL_SPLIT_CORES ? pl_core_count(request->model) : 1,
    };
    uint64_t duration_ns = pl_duration_ns(request->model);
    PL_TRY(get_sheet(request, &feed, (struct pl_span){0, duration_ns}, sheet));

    /* A window is two strides long and starts at a multiple of one, so it serves many viewports. */
    uint64_t length_ns = viewport->span.to_ns - viewport->span.from_ns;
    uint64_t finest_ns =
        length_ns / PL_MAX(viewport->bin_count, (uint32_t)LEAST_BINS) / CELLS_PER_BIN;
    uint64_t stride_ns = 1;
    while (stride_ns < duration_ns / 2)
        stride_ns *= 2;
    while (!viewport->takes_any_sheet && (*sheet)->cell_ns > finest_ns &&
           stride_ns / 2 >= PL_MAX(length_ns, 1) && viewport->span.from_ns < duration_ns) {
        uint64_t narrowing =
            PL_MAX((uint64_t)LEAST_NARROWING, 2 * ((*sheet)->cell_ns / (finest_ns + 1)));
        for (; narrowing > 1 && stride_ns / 2 >= length_ns; narrowing /= 2)
            stride_ns /= 2;
        uint64_t from_ns = viewport->span.from_ns & ~(stride_ns - 1);
        struct pl_span window = {from_ns, from_ns + PL_MIN(2 * stride_ns, duration_ns - from_ns)};
        PL_TRY(get_sheet(request, &feed, window, sheet));
    }
    return NULL;
}

struct pl_error *pl_viewport_need_switches(const struct pl_viewport *viewport)
{
    if (viewport->catalogue.activity)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_NOT_FOUND, "the recording has no context switches"),
        "record with pathline on Linux 4.3 or later, or with perf record --switch-events");
}

struct pl_error *pl_viewport_schedule_gaps(const struct pl_viewport *viewport, struct pl_gaps *gaps)
{
    struct pl_viewport whole = *viewport;
    const struct pl_sheet *sheet;
    whole.has_core = NULL;
    whole.takes_any_sheet = true;
    PL_TRY(pl_viewport_sheet(&whole, whole.catalogue.activity, PL_SPLIT_NONE, true, &sheet));
    *gaps = *sheet->gaps;
    return NULL;
}

struct pl_portion pl_viewport_measure(const struct pl_viewport *viewport,
                                      const struct pl_lane *lane, struct pl_gaps gaps,
                                      struct pl_span span)
{
    const struct pl_ranges *ranges = viewport->request->ranges;
    if (!ranges)
        return pl_lane_measure(lane, gaps, span);
    struct pl_portion sum = {.rates = PL_NO_EXTREMES};
    for (size_t index = pl_ranges_first_after(ranges, span.from_ns);
         index < ranges->count && ranges->items[index].from_ns < span.to_ns; index++) {
        struct pl_span part = {PL_MAX(span.from_ns, ranges->items[index].from_ns),
                               PL_MIN(span.to_ns, ranges->items[index].to_ns)};
        struct pl_portion measure = pl_lane_measure(lane, gaps, part);
        sum.amount += measure.amount;
        sum.amount_in_gaps += measure.amount_in_gaps;
        sum.known_ns += measure.known_ns;
        pl_extremes_widen(&sum.rates, measure.rates);
    }
    return sum;
}

static struct pl_bin make_bin(const struct pl_series *series, double scale,
                              struct pl_portion measure, struct pl_span span)
{
    struct pl_bin bin = {NAN, NAN, NAN, NAN,
                         .known = (double)measure.known_ns / (double)(span.to_ns - span.from_ns)};
    bool is_amount = pl_series_is_amount(series);
    double amount = measure.amount + measure.amount_in_gaps;
    if (is_amount && (measure.known_ns || amount != 0))
        bin.value = amount * scale;
    if (!measure.known_ns)
        return bin;
    scale *= is_amount ? PL_NS_PER_SECOND : 1;
    double mean = measure.amount / (double)measure.known_ns;
    if (series->kind != PL_SERIES_SAMPLES && series->kind != PL_SERIES_INCIDENT) {
        bin.minimum = (scale < 0 ? measure.rates.high : measure.rates.low) * scale;
        bin.maximum = (scale < 0 ? measure.rates.low : measure.rates.high) * scale;
    }
    /* The difference of two large sums must not round a steady level off its value. */
    if (!is_amount)
        mean = PL_MAX(measure.rates.low, PL_MIN(mean, measure.rates.high));
    bin.mean = mean * scale;
    if (!is_amount)
        bin.value = bin.mean;
    return bin;
}

static struct pl_error *read_bins(const struct pl_viewport *viewport,
                                  const struct pl_series *series, uint32_t core, bool is_total,
                                  struct pl_bin *bins)
{
    bool is_split = core != PL_NONE && series->has_cores;
    const struct pl_sheet *sheet = NULL;
    PL_TRY(pl_viewport_sheet(viewport, series, is_split ? PL_SPLIT_CORES : PL_SPLIT_NONE, is_total,
                             &sheet));
    uint32_t key = is_split ? core : 0;
    const struct pl_lane *lane = pl_sheet_lane(sheet, key);
    double scale = series->scale;
    if (series->kind == PL_SERIES_ACTIVITY && !is_split)
        scale /= series->has_cores ? viewport->core_count : pl_core_count(viewport->request->model);
    for (uint32_t bin = 0; bin < viewport->bin_count; bin++) {
        struct pl_span span = pl_viewport_bin(viewport, bin);
        pl_lane_prefetch(lane, span);
        bins[bin] = make_bin(series, scale,
                             pl_viewport_measure(viewport, lane, sheet->gaps[key], span), span);
        bins[bin].blur_ns = sheet->cell_ns;
    }
    return pl_cancel_check(viewport->request->cancel);
}

/* Leaves the selected threads the part of each bin that they have of its busy time. */
static struct pl_error *apportion(const struct pl_viewport *viewport, uint32_t core,
                                  struct pl_bin *bins)
{
    PL_AUTO_FREE struct pl_bin *selected =
        calloc(2 * (size_t)viewport->bin_count, sizeof *selected);
    PL_TRY_ALLOC(selected);
    struct pl_bin *all = selected + viewport->bin_count;
    PL_TRY(read_bins(viewport, viewport->catalogue.activity, core, false, selected));
    PL_TRY(read_bins(viewport, viewport->catalogue.activity, core, true, all));
    for (uint32_t bin = 0; bin < viewport->bin_count; bin++) {
        double share = all[bin].mean == 0 ? 0 : selected[bin].mean / all[bin].mean;
        bins[bin].value *= share;
        bins[bin].mean *= share;
        bins[bin].minimum = bins[bin].maximum = NAN;
        bins[bin].known = PL_MIN(bins[bin].known, all[bin].known);
    }
    return NULL;
}

struct pl_error *pl_viewport_read(const struct pl_viewport *viewport,
                                  const struct pl_series *series, uint32_t core, bool is_total,
                                  struct pl_bin *bins)
{
    if (!viewport->bin_count)
        return NULL;
    PL_TRY(read_bins(viewport, series, core, is_total, bins));
    if (is_total || !viewport->has_thread ||
        !pl_series_is_apportioned(&viewport->catalogue, series))
        return NULL;
    return apportion(viewport, series->has_cores ? core : PL_NONE, bins);
}
