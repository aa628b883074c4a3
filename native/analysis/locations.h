/* Takes what an image's debug information says into the model. */
#ifndef PL_ANALYSIS_LOCATIONS_H
#define PL_ANALYSIS_LOCATIONS_H

#include "analysis/analysis.h"

/* The answer is to a query for the image's frames, in their order. */
struct pl_error *pl_analysis_merge_locations(struct pl_analysis *analysis, struct pl_image *image,
                                             const struct pl_debug_answer *answer);

#endif
