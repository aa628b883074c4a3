/* The time. */
#include "base/clock.h"

#include <time.h>

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * PL_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t pl_clock_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t pl_clock_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

void pl_clock_sleep_ms(unsigned milliseconds)
{
    uint64_t length_ns = milliseconds * PL_NS_PER_MS;
    nanosleep(&(struct timespec){(time_t)(length_ns / PL_NS_PER_SECOND),
                                 (long)(length_ns % PL_NS_PER_SECOND)},
              NULL);
}
