/* Relates the scheduler's clock, which old daemons and kernels give perf records, to the raw one.
 */
#ifndef PL_SOURCE_APC_CLOCK_H
#define PL_SOURCE_APC_CLOCK_H

#include "source/apc/description.h"

/* Sets the description's `perf_offset_ns` from `frames`, the contents of the data file. */
struct pl_error *pl_apc_synchronize(struct pl_apc_description *description, struct pl_bytes frames);

#endif
