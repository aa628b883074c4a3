/* A sheet summarises one series over a window of time, as lanes: one for each core, say.
 *
 * A lane is a rate that changes in steps, with its running sum, so the amount between any two
 * times is one subtraction. The rate's extremes are kept at every power of two, so the peak between
 * them takes four look-ups. A sheet that outgrows its budget merges the steps within each cell of a
 * grid, which keeps sums and peaks.
 *
 * Times count from the start of the recording, and rates are per nanosecond.
 */
#ifndef PL_QUERY_TIMELINE_SHEET_H
#define PL_QUERY_TIMELINE_SHEET_H

#include <math.h>

#include "base/map.h"
#include "query/request.h"

enum {
    PL_BLOCK_KNOTS = 16,
};

/* The end is exclusive. */
struct pl_span {
    uint64_t from_ns;
    uint64_t to_ns;
};

struct pl_extremes {
    double low;
    double high;
};

#define PL_NO_EXTREMES ((struct pl_extremes){INFINITY, -INFINITY})

static inline void pl_extremes_widen(struct pl_extremes *extremes, struct pl_extremes other)
{
    extremes->low = PL_MIN(extremes->low, other.low);
    extremes->high = PL_MAX(extremes->high, other.high);
}

static inline unsigned pl_highest_bit(uint32_t bits)
{
    return (unsigned)(__builtin_clz(1) - __builtin_clz(bits));
}

struct pl_knot {
    uint64_t time_ns;
    double sum;  /* with what happened at this very time */
    double rate; /* until the next knot */
};

/* A bit for each knot of the block, up to this one, that none after it has undercut or exceeded. So
 * the first bit from any knot on marks the extreme between that knot and this. */
struct pl_peaks {
    struct pl_extremes rates;
    uint32_t lows;
    uint32_t highs;
};

struct pl_lane {
    uint64_t key;
    struct pl_knot *knots; /* the first is at the start of the window */
    uint32_t count;
    uint32_t index_shift;
    uint32_t *index;        /* for each 2^index_shift ns: how many knots come before */
    struct pl_peaks *peaks; /* for each knot */
    /* Level n has, for each block of knots, the extremes of the 2^n blocks from there on. */
    struct pl_extremes **levels;
};

/* A time that nothing is known of. Its owner is a core if the lanes are cores, and otherwise 0. */
struct pl_gap {
    struct pl_span span;
    uint32_t owner;
};

/* In order, and apart. */
struct pl_gaps {
    const struct pl_gap *items;
    size_t count;
};

struct pl_sheet {
    struct pl_span window;
    uint64_t cell_ns;      /* 0 if no steps were merged */
    struct pl_lane *lanes; /* in order of key */
    size_t lane_count;
    struct pl_gaps *gaps; /* for each owner */
};

/* How many lanes have a lower key. */
size_t pl_sheet_lanes_below(const struct pl_sheet *sheet, uint64_t key);
/* Null if nothing happened in it. */
const struct pl_lane *pl_sheet_lane(const struct pl_sheet *sheet, uint64_t key);
/* The knot whose rate holds at a time in the window. */
const struct pl_knot *pl_lane_knot(const struct pl_lane *lane, uint64_t time_ns);

struct pl_portion {
    double amount; /* outside the gaps */
    double amount_in_gaps;
    uint64_t known_ns;
    struct pl_extremes rates; /* outside the gaps */
};

/* `span` lies in the sheet's window, or else in a gap. A null lane is 0 throughout. */
struct pl_portion pl_lane_measure(const struct pl_lane *lane, struct pl_gaps gaps,
                                  struct pl_span span);
/* Starts to load what the next bins of this width will need. */
void pl_lane_prefetch(const struct pl_lane *lane, struct pl_span bin);

struct pl_draft_lane;

/* A sheet that is being made. Set the first three fields and zero the rest. */
struct pl_draft {
    struct pl_span window;
    uint32_t owner_count;
    bool averages; /* a lane's rate is the mean of its parts, not their sum */
    uint64_t cell_ns;
    size_t knot_count;
    struct pl_map lanes_by_key;
    PL_VECTOR(struct pl_draft_lane) lanes;
    PL_VECTOR(struct pl_gap) gaps;
};

void pl_draft_deinit(struct pl_draft *draft);

struct pl_change {
    uint64_t time_ns;
    uint64_t key;
    double amount; /* at this instant */
    double rate;   /* is added to the lane's */
    int32_t parts; /* 1 when something starts to add to the rate, -1 when it stops */
};

/* Changes come in order of time. */
struct pl_error *pl_draft_change(struct pl_draft *draft, struct pl_change change);
/* Gaps come in any order, and may overlap. */
struct pl_error *pl_draft_gap(struct pl_draft *draft, uint32_t owner, struct pl_span span);
/* Makes the sheet the cached value. */
struct pl_error *pl_draft_finish(struct pl_draft *draft, struct pl_cached *cached);

#endif
