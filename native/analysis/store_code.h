/* Keeps the machine code and the frame sizes of an image's sampled symbols in the report. */
#ifndef PL_ANALYSIS_STORE_CODE_H
#define PL_ANALYSIS_STORE_CODE_H

#include "analysis/analysis.h"
#include "image/debug_info.h"

/* The image's frames have their symbols. It may reorder the answer's lines. */
struct pl_error *pl_analysis_store_code(struct pl_analysis *analysis, struct pl_image *image,
                                        struct pl_debug_answer *answer);

#endif
