/* The options of an analysis on their way from its caller to its worker. */
#ifndef PL_ANALYSIS_REQUEST_H
#define PL_ANALYSIS_REQUEST_H

#include "base/error.h"
#include "base/memory.h"
#include "pathline/analysis.h"

/* The texts stay in `request`, and the list of images goes into `arena`. The worker writes to
 * `*draft`, and renames that to the output at the end if the two differ. */
struct pl_error *pl_analysis_request_decode(struct pl_bytes request, struct pl_arena *arena,
                                            struct pl_analysis_options *options,
                                            const char **draft);

#endif
