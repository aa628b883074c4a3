/* Makes a sheet from changes, within a budget of memory. */
#include "query/timeline/sheet.h"

enum {
    MAX_KNOTS = 1 << 20,
    KNOTS_OF_A_LANE = 4, /* what merging cannot go below, with room to spare */
    KNOTS_PER_INDEX_ENTRY = 4,
};

struct draft_knot {
    struct pl_knot knot;
    struct pl_extremes rates;
};

struct pl_draft_lane {
    uint64_t key;
    double rate;
    int64_t parts;
    PL_VECTOR(struct draft_knot) knots;
};

void pl_draft_deinit(struct pl_draft *draft)
{
    for (size_t index = 0; index < draft->lanes.count; index++)
        pl_vector_deinit(&draft->lanes.items[index].knots);
    pl_vector_deinit(&draft->lanes);
    pl_vector_deinit(&draft->gaps);
    pl_map_deinit(&draft->lanes_by_key);
}

/* Keeps only the first and the last knot of a cell, so that all outside it stays exact. Returns
 * the new count. */
static size_t merge_last(struct draft_knot *knots, size_t count, uint64_t cell_ns)
{
    if (count < 3 || (knots[count - 3].knot.time_ns ^ knots[count - 1].knot.time_ns) >= cell_ns)
        return count;
    struct draft_knot *first = &knots[count - 3];
    const struct pl_knot *last = &knots[count - 1].knot;
    first->knot.rate =
        (last->sum - first->knot.sum) / (double)(last->time_ns - first->knot.time_ns);
    pl_extremes_widen(&first->rates, first[1].rates);
    first[1] = first[2];
    return count - 1;
}

static void coarsen(struct pl_draft *draft)
{
    uint64_t window_ns = draft->window.to_ns - draft->window.from_ns;
    do
        draft->cell_ns = draft->cell_ns ? draft->cell_ns * 2 : 1;
    while (draft->cell_ns < window_ns / MAX_KNOTS);
    draft->knot_count = 0;
    for (size_t index = 0; index < draft->lanes.count; index++) {
        struct pl_draft_lane *lane = &draft->lanes.items[index];
        size_t kept = 0;
        for (size_t knot = 0; knot < lane->knots.count; knot++) {
            lane->knots.items[kept] = lane->knots.items[knot];
            kept = merge_last(lane->knots.items, kept + 1, draft->cell_ns);
        }
        draft->knot_count += lane->knots.count = kept;
    }
}

/* Adds it if it is new; null when memory runs out. */
static struct pl_draft_lane *find_lane(struct pl_draft *draft, uint64_t key)
{
    const struct pl_map_slot *slot =
        pl_map_insert(&draft->lanes_by_key, key, (uint32_t)draft->lanes.count);
    if (!slot)
        return NULL;
    if (slot->value == draft->lanes.count) {
        struct draft_knot first = {.knot.time_ns = draft->window.from_ns};
        if (draft->averages)
            first.rates = PL_NO_EXTREMES;
        if (!pl_vector_push(&draft->lanes, (struct pl_draft_lane){.key = key}) ||
            !pl_vector_push(&pl_vector_last(&draft->lanes)->knots, first))
            return NULL;
        draft->knot_count++;
    }
    return &draft->lanes.items[slot->value];
}

struct pl_error *pl_draft_change(struct pl_draft *draft, struct pl_change change)
{
    if (change.time_ns >= draft->window.to_ns)
        return NULL;
    struct pl_draft_lane *lane = find_lane(draft, change.key);
    PL_TRY_ALLOC(lane);
    lane->parts += change.parts;
    lane->rate = lane->parts ? lane->rate + change.rate : 0; /* so that no rounding lingers */
    double rate = draft->averages && lane->parts ? lane->rate / (double)lane->parts : lane->rate;
    struct pl_knot last = pl_vector_last(&lane->knots)->knot;
    uint64_t time_ns = PL_MAX(change.time_ns, last.time_ns);
    double sum = last.sum + last.rate * (double)(time_ns - last.time_ns) +
                 (change.time_ns >= draft->window.from_ns ? change.amount : 0);
    size_t count_before = lane->knots.count;
    lane->knots.count -= time_ns == last.time_ns;
    PL_TRY_ALLOC(
        pl_vector_push(&lane->knots, (struct draft_knot){{time_ns, sum, rate}, {rate, rate}}));
    lane->knots.count = merge_last(lane->knots.items, lane->knots.count, draft->cell_ns);
    draft->knot_count += lane->knots.count - count_before;
    size_t budget = draft->lanes.count > 1 ? MAX_KNOTS : MAX_KNOTS / 2;
    while (draft->knot_count > budget + KNOTS_OF_A_LANE * draft->lanes.count)
        coarsen(draft);
    return NULL;
}

struct pl_error *pl_draft_gap(struct pl_draft *draft, uint32_t owner, struct pl_span span)
{
    if (span.from_ns < span.to_ns)
        PL_TRY_ALLOC(pl_vector_push(&draft->gaps, (struct pl_gap){span, owner}));
    return NULL;
}

static struct pl_error *make_index(struct pl_lane *lane, struct pl_cached *cached)
{
    uint64_t start_ns = lane->knots->time_ns;
    uint64_t length_ns = lane->knots[lane->count - 1].time_ns - start_ns;
    while (length_ns >> lane->index_shift > lane->count / KNOTS_PER_INDEX_ENTRY + 1)
        lane->index_shift++;
    size_t entries = (size_t)(length_ns >> lane->index_shift) + 1;
    PL_TRY_ARRAY(&cached->arena, lane->index, entries);
    for (uint32_t knot = 0; knot < lane->count; knot++)
        lane->index[((lane->knots[knot].time_ns - start_ns) >> lane->index_shift) + 1]++;
    for (size_t entry = 0; entry < entries; entry++)
        lane->index[entry + 1] += lane->index[entry];
    cached->bytes += entries * sizeof *lane->index;
    return NULL;
}

static void mark_peaks(struct pl_peaks *block, uint32_t knot)
{
    struct pl_peaks *own = &block[knot];
    uint32_t lows = knot ? own[-1].lows : 0;
    uint32_t highs = knot ? own[-1].highs : 0;
    while (lows && block[pl_highest_bit(lows)].rates.low >= own->rates.low)
        lows ^= 1U << pl_highest_bit(lows);
    while (highs && block[pl_highest_bit(highs)].rates.high <= own->rates.high)
        highs ^= 1U << pl_highest_bit(highs);
    own->lows = lows | 1U << knot;
    own->highs = highs | 1U << knot;
}

static struct pl_error *make_levels(struct pl_lane *lane, struct pl_cached *cached)
{
    uint32_t blocks = lane->count / PL_BLOCK_KNOTS;
    if (!blocks)
        return NULL;
    PL_TRY_ARRAY(&cached->arena, lane->levels, pl_highest_bit(blocks));
    for (unsigned level = 0; level <= pl_highest_bit(blocks); level++) {
        struct pl_extremes *extremes;
        uint32_t width = 1U << level;
        PL_TRY_ARRAY(&cached->arena, extremes, blocks - width);
        cached->bytes += (blocks - width) * sizeof *extremes;
        lane->levels[level] = extremes;
        for (uint32_t block = 0; block + width <= blocks; block++) {
            if (level) {
                extremes[block] = lane->levels[level - 1][block];
                pl_extremes_widen(&extremes[block], lane->levels[level - 1][block + width / 2]);
                continue;
            }
            const struct pl_peaks *peaks = &lane->peaks[(size_t)block * PL_BLOCK_KNOTS];
            const struct pl_peaks *last = &peaks[PL_BLOCK_KNOTS - 1];
            extremes[block] = (struct pl_extremes){peaks[pl_lowest_bit(last->lows)].rates.low,
                                                   peaks[pl_lowest_bit(last->highs)].rates.high};
        }
    }
    return NULL;
}

static struct pl_error *finish_lane(struct pl_draft_lane *draft, struct pl_lane *lane,
                                    struct pl_cached *cached)
{
    *lane = (struct pl_lane){.key = draft->key, .count = (uint32_t)draft->knots.count};
    PL_TRY_ARRAY(&cached->arena, lane->knots, lane->count);
    PL_TRY_ARRAY(&cached->arena, lane->peaks, lane->count);
    for (uint32_t knot = 0; knot < lane->count; knot++) {
        lane->knots[knot] = draft->knots.items[knot].knot;
        lane->peaks[knot].rates = draft->knots.items[knot].rates;
        mark_peaks(&lane->peaks[knot - knot % PL_BLOCK_KNOTS], knot % PL_BLOCK_KNOTS);
    }
    pl_vector_deinit(&draft->knots);
    cached->bytes += sizeof *lane + lane->count * (sizeof *lane->knots + sizeof *lane->peaks);
    PL_TRY(make_levels(lane, cached));
    return make_index(lane, cached);
}

static int compare_gaps(const void *left_item, const void *right_item)
{
    const struct pl_gap *left = left_item;
    const struct pl_gap *right = right_item;
    return left->owner != right->owner ? PL_COMPARE(left->owner, right->owner)
                                       : PL_COMPARE(left->span.from_ns, right->span.from_ns);
}

static struct pl_error *finish_gaps(struct pl_draft *draft, struct pl_sheet *sheet,
                                    struct pl_cached *cached)
{
    struct pl_gap *next;
    PL_TRY_ARRAY(&cached->arena, next, draft->gaps.count);
    PL_TRY_ARRAY(&cached->arena, sheet->gaps, draft->owner_count);
    cached->bytes += draft->gaps.count * sizeof *next;
    pl_vector_sort(&draft->gaps, compare_gaps);
    for (size_t index = 0; index < draft->gaps.count; index++) {
        const struct pl_gap *gap = &draft->gaps.items[index];
        struct pl_gaps *gaps = &sheet->gaps[gap->owner];
        if (gaps->count && gap->span.from_ns <= next[-1].span.to_ns) {
            next[-1].span.to_ns = PL_MAX(next[-1].span.to_ns, gap->span.to_ns);
            continue;
        }
        if (!gaps->count++)
            gaps->items = next;
        *next++ = *gap;
    }
    return NULL;
}

struct pl_error *pl_draft_finish(struct pl_draft *draft, struct pl_cached *cached)
{
    struct pl_sheet *sheet;
    PL_TRY_ARRAY(&cached->arena, sheet, 0);
    *sheet = (struct pl_sheet){draft->window, draft->cell_ns, .lane_count = draft->lanes.count};
    PL_TRY_ARRAY(&cached->arena, sheet->lanes, sheet->lane_count);
    pl_vector_sort(&draft->lanes, pl_compare_leading_u64);
    for (size_t index = 0; index < sheet->lane_count; index++)
        PL_TRY(finish_lane(&draft->lanes.items[index], &sheet->lanes[index], cached));
    cached->value = sheet;
    return finish_gaps(draft, sheet, cached);
}
