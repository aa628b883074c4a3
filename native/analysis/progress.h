/* Tells the caller what an analysis is doing, and keeps count of how long each thing took. */
#ifndef PL_ANALYSIS_PROGRESS_H
#define PL_ANALYSIS_PROGRESS_H

#include "base/error.h"
#include "base/interner.h"
#include "report/model.h"

struct pl_analysis;

/* Zeroed, it is ready. */
struct pl_progress {
    uint64_t sent_ns;
    uint64_t changed_ns;
    struct pl_interner keys; /* a key's id is its timing's */
    PL_VECTOR(struct pl_report_timing) timings;
    uint32_t current;
    uint32_t reached; /* of the whole analysis; it never falls */
};

void pl_progress_deinit(struct pl_progress *progress);

/* The time from here to the next call counts for this stage and subject, which is an image's name
 * or "". Both must last as long as the analysis. `done` and `total` are of this stage alone. */
void pl_analysis_progress(struct pl_analysis *analysis, const char *stage, const char *subject,
                          uint64_t done, uint64_t total);
/* Puts the times so far into the model. */
struct pl_error *pl_analysis_keep_timings(struct pl_analysis *analysis);

#endif
