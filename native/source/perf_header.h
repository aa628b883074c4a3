/* What a perf.data file says about itself: its events and its "features". A seekable file has them
 * in its header; a piped one sends the same things as records. */
#ifndef PL_SOURCE_PERF_HEADER_H
#define PL_SOURCE_PERF_HEADER_H

#include "source/recording.h"
#include "source/spe/clock.h"
#include "wire/perf_record.h"

struct pl_perf_header {
    struct pl_recording *recording;
    struct pl_perf_decoder decoder;
    bool is_simpleperf;
    uint64_t midr; /* of an Arm machine's first core; 0 when unknown */
    struct pl_timer_formula timer_formula;
};

/* `ids` are 64-bit. */
struct pl_error *pl_perf_header_add_event(struct pl_perf_header *header, struct pl_bytes attr,
                                          struct pl_bytes ids);
void pl_perf_header_name_event(struct pl_perf_header *header, uint64_t id, const char *name);
/* Unknown features are passed over, and damaged ones are read as far as they go. */
struct pl_error *pl_perf_header_add_feature(struct pl_perf_header *header, uint64_t feature,
                                            struct pl_cursor body);
struct pl_error *pl_perf_header_add_build_id(struct pl_perf_header *header,
                                             const struct pl_perf_record *record);

#endif
