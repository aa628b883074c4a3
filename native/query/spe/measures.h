/* What can be summed over sampled operations. Each measure is a column of the tables, a series of
 * the timeline, and a data source of its own, "spe:NAME", whose costs are that sum. */
#ifndef PL_QUERY_SPE_MEASURES_H
#define PL_QUERY_SPE_MEASURES_H

#include "base/error.h"
#include "report/model.h"
#include "wire/operation.h"

enum pl_measure_id {
    PL_MEASURE_LOADS,
    PL_MEASURE_STORES,
    PL_MEASURE_BRANCHES,
    PL_MEASURE_OTHERS,
    PL_MEASURE_ATOMICS,
    PL_MEASURE_VECTORS,
    PL_MEASURE_RETIRED,
    PL_MEASURE_SPECULATIVE,
    PL_MEASURE_EXCEPTIONS,
    PL_MEASURE_L1D_ACCESS,
    PL_MEASURE_L1D_MISS,
    PL_MEASURE_LLC_ACCESS,
    PL_MEASURE_LLC_MISS,
    PL_MEASURE_TLB_ACCESS,
    PL_MEASURE_TLB_MISS,
    PL_MEASURE_REMOTE_ACCESS,
    PL_MEASURE_MISALIGNED,
    PL_MEASURE_NOT_TAKEN,
    PL_MEASURE_MISPREDICTED,
    PL_MEASURE_FROM_L1D,
    PL_MEASURE_FROM_L2,
    PL_MEASURE_FROM_PEER_CORE,
    PL_MEASURE_FROM_CLUSTER,
    PL_MEASURE_FROM_SYSTEM_CACHE,
    PL_MEASURE_FROM_PEER_CLUSTER,
    PL_MEASURE_FROM_REMOTE,
    PL_MEASURE_FROM_DRAM,
    PL_MEASURE_TOTAL_LATENCY, /* the latencies come last, in the order of enum pl_latency */
    PL_MEASURE_ISSUE_LATENCY,
    PL_MEASURE_TRANSLATION_LATENCY,
    PL_MEASURE_COUNT,
};

/* An operation counts if `column` has `value` under `mask`. Without a mask it is a latency. */
struct pl_measure {
    const char *name;
    const char *title;
    enum pl_stream_column column;
    uint32_t mask;
    uint32_t value;
};

/* A column that divides one measure by another. */
struct pl_measure_ratio {
    const char *name;
    enum pl_measure_id part;
    enum pl_measure_id whole;
};

enum {
    PL_MEASURE_RATIO_COUNT = 4
};

extern const struct pl_measure pl_measures[PL_MEASURE_COUNT];
extern const struct pl_measure_ratio pl_measure_ratios[PL_MEASURE_RATIO_COUNT];

/* What an operation adds, given its cell of the measure's column. */
static inline uint64_t pl_measure_of(const struct pl_measure *measure, uint64_t cell)
{
    if (measure->mask)
        return (cell & measure->mask) == measure->value;
    return cell - (cell != 0);
}

bool pl_source_has_operations(const struct pl_model *model, uint32_t source);

/* If `name` is "SOURCE:COLUMN" for a source of operations, sets both; otherwise leaves them. A
 * ratio, a mean and a histogram stand for the measure that they are made of. */
struct pl_error *pl_measure_parse(const struct pl_model *model, const char *name, uint32_t *source,
                                  uint32_t *measure);

/* pl_scan reads such a stream as the samples of `source` that add to the measure, with what they
 * add as their values. `measure` may be PL_NONE, for the plain samples. */
enum {
    PL_MEASURE_SHIFT = 24
};

static inline uint32_t pl_measured_stream(uint32_t source, uint32_t measure)
{
    return source | (measure + 1) << PL_MEASURE_SHIFT;
}

/* Null for a plain stream. */
static inline const struct pl_measure *pl_stream_measure(uint32_t stream)
{
    uint32_t measure = (stream >> PL_MEASURE_SHIFT) - 1;
    return measure < PL_MEASURE_COUNT ? &pl_measures[measure] : NULL;
}

static inline uint32_t pl_stream_source(uint32_t stream)
{
    return pl_stream_measure(stream) ? stream & ((1U << PL_MEASURE_SHIFT) - 1) : stream;
}

#endif
