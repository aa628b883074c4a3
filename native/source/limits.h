/* The bounds on any kind of recording. docs/limits.md states them. */
#ifndef PL_SOURCE_LIMITS_H
#define PL_SOURCE_LIMITS_H

#include "source/source.h"

/* Reads the next batch. Refuses a recording with too many data sources or counters, and ends one
 * that unpacks to far more events than its size can honestly hold. */
struct pl_error *pl_source_read(struct pl_source *source, struct pl_batch *batch);

#endif
