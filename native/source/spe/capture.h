/* The SPE data in a capture. */
#ifndef PL_SOURCE_SPE_CAPTURE_H
#define PL_SOURCE_SPE_CAPTURE_H

#include "source/source.h"
#include "wire/perf_record.h"

bool pl_is_spe_record(uint32_t type);

/* Takes such a record into the source's trace, which it makes if need be. Sets `*time_ns` for a
 * record that should also be handed out as an empty event, and otherwise leaves it: operations are
 * taken before events, so a capture without any others would pile them up. */
struct pl_error *pl_spe_take_capture_record(struct pl_source *source,
                                            const struct pl_perf_decoder *decoder,
                                            const struct pl_perf_record *record, uint64_t *time_ns);

#endif
