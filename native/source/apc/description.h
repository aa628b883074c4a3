/* All that an .apc says besides its events. It is read ahead of them, because frames are in no
 * order of need. */
#ifndef PL_SOURCE_APC_DESCRIPTION_H
#define PL_SOURCE_APC_DESCRIPTION_H

#include "gator/apc.h"
#include "gator/perf.h"
#include "source/apc/counters.h"
#include "source/apc/tracepoints.h"
#include "source/source.h"

/* What the samples of one perf attribute are good for. */
struct pl_apc_role {
    uint32_t data_source;                 /* or PL_NONE */
    struct pl_apc_counter *counter;       /* may be null, as may the next */
    const struct pl_trace_format *format; /* of its tracepoint */
    bool is_timer;
    bool is_scheduler; /* it is sched_switch, for the whole system */
};

/* Zeroed apart from `source` and `files`, it is empty. */
struct pl_apc_description {
    struct pl_source *source;
    struct pl_apc *files;
    const struct pl_xml *captured; /* null if the capture was killed */
    uint32_t protocol;
    bool has_summary;
    bool has_events; /* a frame of them has come */
    bool is_system_wide;
    uint32_t page_size;
    uint64_t zero_ns;        /* events are on CLOCK_MONOTONIC_RAW, and this is the start */
    uint64_t perf_offset_ns; /* is added to the times of perf records; it may wrap */
    uint32_t spe_type;       /* in attributes; 0 for none */
    struct pl_map spe_keys;  /* those that captured.xml lists */

    struct pl_apc_counters counters;
    struct pl_gator_perf perf;
    PL_VECTOR(struct pl_apc_role) roles; /* of each attribute */
    bool has_scheduler;
    PL_VECTOR(struct pl_trace_format *) formats;
    struct pl_map formats_by_id;
    const struct pl_trace_format *page_header;
    struct pl_buffer kallsyms;
    struct pl_map cores_by_cpu;

    /* The kernel driver's names of files, and its processes. */
    PL_VECTOR(const char *) cookie_names;
    struct pl_map cookies;
    struct pl_map linked_pids; /* by tid */

    /* Mappings and names of what was there before the capture, until a batch takes them. */
    struct pl_buffer premises;
    uint64_t damaged_frames;
};

void pl_apc_description_deinit(struct pl_apc_description *description);

/* Reads the XML documents. */
struct pl_error *pl_apc_description_begin(struct pl_apc_description *description);
/* Takes what a frame describes. */
struct pl_error *pl_apc_describe(struct pl_apc_description *description, struct pl_cursor frame);
/* After some frames: draws the conclusions from them. */
struct pl_error *pl_apc_description_settle(struct pl_apc_description *description);

/* Null if there is none. */
const struct pl_trace_format *pl_apc_format_of(const struct pl_apc_description *description,
                                               uint64_t id);
/* Finds the data source with that name, or adds it. The name is kept. */
struct pl_error *pl_apc_data_source(struct pl_apc_description *description, const char *name,
                                    enum pl_data_source_kind kind, uint32_t *index);

#endif
