/* Keeps the machine code and the frame sizes of an image's sampled symbols in the report. */
#ifndef PL_ANALYSIS_STORE_CODE_H
#define PL_ANALYSIS_STORE_CODE_H

#include "analysis/analysis.h"
#include "image/debug_info.h"

struct pl_code_store;

/* Has the pool start on it. The image's frames have their symbols. It may reorder the answer's
 * lines, which must outlive the store. Sets `*result` even when it fails. */
struct pl_error *pl_code_store_begin(struct pl_analysis *analysis, struct pl_image *image,
                                     struct pl_debug_answer *answer, struct pl_code_store **result);
struct pl_error *pl_code_store_finish(struct pl_code_store *store);
/* Accepts a pointer to null. */
void pl_code_store_destroy(struct pl_code_store **owner);

#endif
