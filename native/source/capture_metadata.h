/* Turns the chunks of a .plc that are not records into the description of a recording. */
#ifndef PL_SOURCE_CAPTURE_METADATA_H
#define PL_SOURCE_CAPTURE_METADATA_H

#include "source/recording.h"
#include "wire/payload.h"
#include "wire/perf_record.h"

/* Zeroed but for the first two, it is ready. */
struct pl_capture_metadata {
    const char *path;
    struct pl_recording *recording;
    struct pl_perf_decoder decoder;
    PL_VECTOR(struct pl_event) kernel_mappings;
    struct pl_buffer kallsyms;
    struct pl_build_id kernel_build_id;
    bool has_end;
    bool has_bad_copy; /* so none is taken by its name alone */
    bool is_settled;
};

void pl_capture_metadata_deinit(struct pl_capture_metadata *metadata);

/* PL_ERROR_FORMAT if the chunk is damaged. */
struct pl_error *pl_capture_metadata_take(struct pl_capture_metadata *metadata,
                                          const struct pl_chunk *chunk);
/* Before the first event is handed out. Later news of the kernel or of JIT code is not taken, but
 * makes the recording outdated. */
struct pl_error *pl_capture_metadata_settle(struct pl_capture_metadata *metadata);

#endif
