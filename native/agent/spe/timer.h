/* Relates the timer that stamps SPE records to CLOCK_MONOTONIC. The kernel's own formula leads to
 * another clock. */
#ifndef PL_AGENT_SPE_TIMER_H
#define PL_AGENT_SPE_TIMER_H

#include "wire/spe_options.h"

/* Call it only where SPE exists: on older Arm cores the registers may not. */
struct pl_timer_record pl_read_system_timer(void);

#endif
