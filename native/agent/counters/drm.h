/* The time that GPUs spend on each process, from the fdinfo of its DRM descriptors
 * (Documentation/gpu/drm-usage-stats.rst). */
#ifndef PL_AGENT_COUNTERS_DRM_H
#define PL_AGENT_COUNTERS_DRM_H

#include "agent/counters/counter.h"
#include "agent/records.h"

struct pl_drm_client {
    uint64_t identity;
    uint32_t pid;
    uint32_t fd;
    uint64_t busy_ns; /* at the last reading */
};

/* Zeroed, it has seen no clients. */
struct pl_drm_reader {
    PL_VECTOR(struct pl_drm_client) clients;
    uint64_t scanned_ns;
};

void pl_drm_reader_deinit(struct pl_drm_reader *reader);
/* Records a copy of `reading` for each client. The first call only notes where they stand. */
void pl_drm_reader_poll(struct pl_drm_reader *reader, const struct pl_probe *probe,
                        struct pl_event reading, struct pl_records *records);

#endif
