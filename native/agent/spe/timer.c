/* Reads Arm's virtual counter between two looks at the clock. */
#include "agent/spe/timer.h"

#include "base/clock.h"

enum {
    TRIES = 3
};

static void read_registers(struct pl_timer_record *reading)
{
#if defined(__aarch64__)
    __asm__ volatile("isb\n mrs %0, cntvct_el0\n mrs %1, cntfrq_el0\n isb"
                     : "=r"(reading->count), "=r"(reading->timer_hz));
#elif defined(__arm__)
    uint32_t timer_hz;
    __asm__ volatile("isb\n mrrc p15, 1, %Q0, %R0, c14\n mrc p15, 0, %1, c14, c0, 0\n isb"
                     : "=r"(reading->count), "=r"(timer_hz));
    reading->timer_hz = timer_hz;
#else
    /* Other machines have no such timer, and only a made-up PMU brings them here. */
    reading->count = pl_clock_monotonic_ns();
    reading->timer_hz = PL_NS_PER_SECOND;
#endif
}

struct pl_timer_record pl_read_system_timer(void)
{
    struct pl_timer_record best = {0};
    uint64_t least_doubt_ns = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        struct pl_timer_record reading = {PL_RECORD_TIMER_READING, .size = sizeof reading};
        uint64_t before_ns = pl_clock_monotonic_ns();
        read_registers(&reading);
        uint64_t doubt_ns = pl_clock_monotonic_ns() - before_ns;
        reading.time_ns = before_ns + doubt_ns / 2;
        if (doubt_ns < least_doubt_ns)
            best = reading;
        least_doubt_ns = PL_MIN(least_doubt_ns, doubt_ns);
    }
    return best;
}
