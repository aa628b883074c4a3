/* What Android's simpleperf adds to perf.data: its own features and records, with the symbols of
 * the files that it sampled. */
#ifndef PL_SOURCE_SIMPLEPERF_H
#define PL_SOURCE_SIMPLEPERF_H

#include "base/buffer.h"
#include "source/perf_header.h"

/* Records of these types have 32-bit sizes, whose upper half stands in `misc`. */
enum {
    PL_SIMPLEPERF_FIRST_RECORD = 32768
};

struct pl_error *pl_simpleperf_add_feature(struct pl_perf_header *header, uint64_t feature,
                                           struct pl_cursor body);

/* `pieces` gathers a record that was too long to be written whole. */
struct pl_error *pl_simpleperf_add_record(struct pl_perf_header *header, struct pl_buffer *pieces,
                                          uint32_t type, struct pl_cursor body);

/* Allows for what simpleperf does differently in the kernel's own records. */
void pl_simpleperf_adjust(struct pl_event *event);

#endif
