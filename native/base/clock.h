/* The time. */
#ifndef PL_BASE_CLOCK_H
#define PL_BASE_CLOCK_H

#include "base/compiler.h"

uint64_t pl_clock_monotonic_ns(void);
/* Since 1970. It can step. */
uint64_t pl_clock_wall_ns(void);
/* A signal can end it early. */
void pl_clock_sleep_ms(unsigned milliseconds);

#endif
