/* Stores unwound samples. Another thread interns and encodes one batch while the next is unwound.
 * Batches end at fixed sizes, so the report is the same for any number of threads. */
#ifndef PL_ANALYSIS_SAMPLE_QUEUE_H
#define PL_ANALYSIS_SAMPLE_QUEUE_H

#include "analysis/analysis.h"
#include "analysis/stacks.h"
#include "unwind/unwinder.h"

struct pl_queued_sample {
    uint32_t source;
    uint32_t thread;
    uint32_t depth;
};

struct pl_sample_batch {
    PL_VECTOR(struct pl_queued_sample) samples;
    PL_VECTOR(struct pl_waiting_row) rows;
    PL_VECTOR(uint32_t) frames;
};

/* Start from a zeroed one with the first two set. */
struct pl_sample_queue {
    struct pl_analysis *analysis;
    struct pl_stacks *stacks;
    struct pl_sample_batch filling;
    uint32_t truncated_roots[PL_TRUNCATION_COUNT]; /* their frames, plus one */

    /* While the stacks' job runs, these and the analysis's `self_samples` are its own too. */
    char own_cache_lines[PL_CORES_APART];
    struct pl_sample_batch full;
    struct pl_blocks encoded;
    char end_of_own_cache_lines[PL_CORES_APART];
};

void pl_sample_queue_deinit(struct pl_sample_queue *queue);

/* Takes a row that lacks only its stack. */
struct pl_error *pl_sample_queue_add(struct pl_sample_queue *queue, uint32_t source,
                                     struct pl_unwound *unwound,
                                     const uint64_t row[PL_STREAM_COLUMN_COUNT]);
/* Counts a sample and fills in its stack at once, for a caller who stores the row. */
struct pl_error *pl_sample_queue_bypass(struct pl_sample_queue *queue, struct pl_unwound *unwound,
                                        uint64_t row[PL_STREAM_COLUMN_COUNT]);
/* Hands all that is waiting to the writer. */
struct pl_error *pl_sample_queue_flush(struct pl_sample_queue *queue);

#endif
