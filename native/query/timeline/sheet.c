/* Reads a sheet. */
#include "query/timeline/sheet.h"

enum {
    PREFETCH_BINS = 6,
    PREFETCH_KNOTS = 8,
};

size_t pl_sheet_lanes_below(const struct pl_sheet *sheet, uint64_t key)
{
    return key ? pl_count_up_to(sheet->lanes, sheet->lane_count, sizeof *sheet->lanes, key - 1) : 0;
}

const struct pl_lane *pl_sheet_lane(const struct pl_sheet *sheet, uint64_t key)
{
    size_t index = pl_sheet_lanes_below(sheet, key);
    return index < sheet->lane_count && sheet->lanes[index].key == key ? &sheet->lanes[index]
                                                                       : NULL;
}

static const uint32_t *index_entry(const struct pl_lane *lane, uint64_t time_ns)
{
    time_ns = PL_MIN(time_ns, lane->knots[lane->count - 1].time_ns);
    return &lane->index[(time_ns - PL_MIN(time_ns, lane->knots->time_ns)) >> lane->index_shift];
}

/* The knot whose rate holds at `time_ns`. */
static uint32_t knot_at(const struct pl_lane *lane, uint64_t time_ns)
{
    if (time_ns >= lane->knots[lane->count - 1].time_ns)
        return lane->count - 1;
    const uint32_t *bounds = index_entry(lane, time_ns);
    size_t reached = pl_count_up_to(&lane->knots[bounds[0]], bounds[1] - bounds[0],
                                    sizeof *lane->knots, time_ns);
    return bounds[0] + (uint32_t)reached - 1;
}

const struct pl_knot *pl_lane_knot(const struct pl_lane *lane, uint64_t time_ns)
{
    return &lane->knots[knot_at(lane, time_ns)];
}

void pl_lane_prefetch(const struct pl_lane *lane, struct pl_span bin)
{
    if (!lane)
        return;
    uint64_t width_ns = bin.to_ns - bin.from_ns;
    uint64_t ahead_ns = bin.to_ns + PREFETCH_BINS * width_ns;
    PL_PREFETCH(index_entry(lane, ahead_ns + PREFETCH_BINS * width_ns));
    uint32_t knot = *index_entry(lane, ahead_ns);
    uint32_t block = knot / PL_BLOCK_KNOTS;
    uint32_t previous_block = *index_entry(lane, ahead_ns - width_ns) / PL_BLOCK_KNOTS;
    if (block <= previous_block || block >= lane->count / PL_BLOCK_KNOTS)
        return;
    for (uint32_t near = 0; near < PL_BLOCK_KNOTS; near += 2)
        PL_PREFETCH(&lane->peaks[block * PL_BLOCK_KNOTS + near]);
    for (uint32_t near = knot; near < PL_MIN(knot + PREFETCH_KNOTS, lane->count); near += 2)
        PL_PREFETCH(&lane->knots[near]);
    if (block - previous_block > 1) {
        unsigned level = pl_highest_bit(block - previous_block - 1);
        PL_PREFETCH(&lane->levels[level][previous_block + 1]);
        PL_PREFETCH(&lane->levels[level][block - (1U << level)]);
    }
}

/* Both knots are included, and lie in one block. */
static struct pl_extremes extremes_in_block(const struct pl_lane *lane, uint32_t first,
                                            uint32_t last)
{
    const struct pl_peaks *peaks = lane->peaks;
    unsigned skipped = first % PL_BLOCK_KNOTS;
    return (struct pl_extremes){
        peaks[first + pl_lowest_bit(peaks[last].lows >> skipped)].rates.low,
        peaks[first + pl_lowest_bit(peaks[last].highs >> skipped)].rates.high};
}

static struct pl_extremes extremes_between(const struct pl_lane *lane, uint32_t first,
                                           uint32_t last)
{
    uint32_t first_block = first / PL_BLOCK_KNOTS;
    uint32_t last_block = last / PL_BLOCK_KNOTS;
    if (first_block == last_block)
        return extremes_in_block(lane, first, last);
    struct pl_extremes found = extremes_in_block(lane, first, first | (PL_BLOCK_KNOTS - 1));
    pl_extremes_widen(&found, extremes_in_block(lane, last_block * PL_BLOCK_KNOTS, last));
    if (last_block - first_block > 1) {
        unsigned level = pl_highest_bit(last_block - first_block - 1);
        pl_extremes_widen(&found, lane->levels[level][first_block + 1]);
        pl_extremes_widen(&found, lane->levels[level][last_block - (1U << level)]);
    }
    return found;
}

/* Returns the amount in a span that is not empty, and widens `rates` unless it is null. */
static double read_span(const struct pl_lane *lane, struct pl_span span, struct pl_extremes *rates)
{
    if (!lane) {
        if (rates)
            pl_extremes_widen(rates, (struct pl_extremes){0, 0});
        return 0;
    }
    uint32_t first = knot_at(lane, span.from_ns);
    uint32_t last = knot_at(lane, span.to_ns - 1);
    if (rates)
        pl_extremes_widen(rates, extremes_between(lane, first, last));
    const struct pl_knot *end = &lane->knots[last];
    double amount = end->rate * (double)(span.to_ns - end->time_ns);
    /* What happened at the span's very start belongs to it, so go back to the knot before. */
    if (lane->knots[first].time_ns == span.from_ns && !first--)
        return end->sum + amount;
    const struct pl_knot *start = &lane->knots[first];
    if (start == end)
        return end->rate * (double)(span.to_ns - span.from_ns);
    return end->sum - (start->sum + start->rate * (double)(span.from_ns - start->time_ns)) + amount;
}

struct pl_portion pl_lane_measure(const struct pl_lane *lane, struct pl_gaps gaps,
                                  struct pl_span span)
{
    struct pl_portion measure = {.rates = PL_NO_EXTREMES};
    size_t next = pl_count_up_to(gaps.items, gaps.count, sizeof *gaps.items, span.from_ns);
    if (next && gaps.items[next - 1].span.to_ns > span.from_ns)
        next--;
    while (span.from_ns < span.to_ns) {
        struct pl_span gap =
            next < gaps.count ? gaps.items[next].span : (struct pl_span){UINT64_MAX, UINT64_MAX};
        bool is_gap = gap.from_ns <= span.from_ns;
        struct pl_span part = {span.from_ns, PL_MIN(span.to_ns, is_gap ? gap.to_ns : gap.from_ns)};
        if (is_gap) {
            measure.amount_in_gaps += read_span(lane, part, NULL);
            next++;
        } else {
            measure.amount += read_span(lane, part, &measure.rates);
            measure.known_ns += part.to_ns - part.from_ns;
        }
        span.from_ns = part.to_ns;
    }
    return measure;
}
