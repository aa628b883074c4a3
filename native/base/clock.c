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
