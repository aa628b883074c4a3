/* Groups a recording's cores into clusters. */
#ifndef PL_ANALYSIS_CLUSTERS_H
#define PL_ANALYSIS_CLUSTERS_H

#include "report/model.h"
#include "source/recording.h"

/* Fills the model's `cores` anew. */
struct pl_error *pl_describe_cores(const struct pl_recording *recording, struct pl_model *model);

#endif
