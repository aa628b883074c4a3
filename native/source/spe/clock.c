/* Interpolates between readings of the timer, so that a clock that is being slewed is followed. */
#include "source/spe/clock.h"

void pl_spe_clock_deinit(struct pl_spe_clock *clock)
{
    pl_vector_deinit(&clock->readings);
}

struct pl_error *pl_spe_clock_add_reading(struct pl_spe_clock *clock, uint64_t count,
                                          uint64_t time_ns, uint64_t timer_hz)
{
    if (!timer_hz)
        return NULL;
    if (clock->readings.count) {
        struct pl_timer_reading *last = pl_vector_last(&clock->readings);
        if (count <= last->count || time_ns <= last->time_ns)
            return NULL;
        last->ns_per_count = (double)(time_ns - last->time_ns) / (double)(count - last->count);
    }
    struct pl_timer_reading reading = {count, time_ns, (double)PL_NS_PER_SECOND / (double)timer_hz};
    PL_TRY_ALLOC(pl_vector_push(&clock->readings, reading));
    return NULL;
}

static uint64_t span_ns(const struct pl_timer_reading *reading, uint64_t counts)
{
    const double longest_ns = 0x1p62;
    double exact = (double)counts * reading->ns_per_count + 0.5;
    return (uint64_t)PL_MIN(exact, longest_ns);
}

uint64_t pl_spe_clock_interpolate(const struct pl_spe_clock *clock, uint64_t count)
{
    size_t up_to = pl_vector_count_up_to(&clock->readings, count);
    const struct pl_timer_reading *reading = &clock->readings.items[up_to ? up_to - 1 : 0];
    if (up_to)
        return reading->time_ns + span_ns(reading, count - reading->count);
    uint64_t before_ns = span_ns(reading, reading->count - count);
    return reading->time_ns - PL_MIN(before_ns, reading->time_ns);
}
