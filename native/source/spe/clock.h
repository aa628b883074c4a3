/* Converts counts of Arm's system timer to the clock of a recording's events. */
#ifndef PL_SOURCE_SPE_CLOCK_H
#define PL_SOURCE_SPE_CLOCK_H

#include "base/error.h"
#include "base/vector.h"

/* The kernel's own conversion, as struct perf_event_mmap_page gives it. */
struct pl_timer_formula {
    uint64_t shift;
    uint64_t multiplier; /* 0 when there is no formula */
    uint64_t zero_ns;
    uint64_t cycles; /* these two are for a timer that wraps; the mask is 0 otherwise */
    uint64_t mask;
};

struct pl_timer_reading {
    uint64_t count;
    uint64_t time_ns;
    double ns_per_count; /* until the next reading */
};

/* Zeroed, it converts nothing. Readings are used if there is no formula. */
struct pl_spe_clock {
    struct pl_timer_formula formula;
    PL_VECTOR(struct pl_timer_reading) readings; /* in order */
};

void pl_spe_clock_deinit(struct pl_spe_clock *clock);

/* Says that the timer, which runs at `timer_hz`, stood at `count` at `time_ns`. A reading that is
 * not later than the last is passed over. */
struct pl_error *pl_spe_clock_add_reading(struct pl_spe_clock *clock, uint64_t count,
                                          uint64_t time_ns, uint64_t timer_hz);

static inline bool pl_spe_clock_is_known(const struct pl_spe_clock *clock)
{
    return clock->formula.multiplier || clock->readings.count;
}

uint64_t pl_spe_clock_interpolate(const struct pl_spe_clock *clock, uint64_t count);

/* For a clock that is known. */
static inline uint64_t pl_spe_clock_convert(const struct pl_spe_clock *clock, uint64_t count)
{
    const struct pl_timer_formula *formula = &clock->formula;
    if (!formula->multiplier)
        return pl_spe_clock_interpolate(clock, count);
    if (formula->mask)
        count = formula->cycles + ((count - formula->cycles) & formula->mask);
    unsigned shift = formula->shift & 63;
    uint64_t remainder = count & ((UINT64_C(1) << shift) - 1);
    return formula->zero_ns + (count >> shift) * formula->multiplier +
           (remainder * formula->multiplier >> shift);
}

#endif
