/* The frames that carry perf events: their attributes, and their packed records. */
#ifndef PL_GATOR_PERF_H
#define PL_GATOR_PERF_H

#include "base/buffer.h"
#include "gator/frames.h"
#include "wire/perf_record.h"

enum pl_gator_code {
    PL_CODE_ATTRIBUTE = 1,
    PL_CODE_IDS = 2,
    PL_CODE_FORMAT = 3,
    PL_CODE_MAPS = 4,
    PL_CODE_THREAD = 5,
    PL_CODE_IDS_BY_READING = 6,
    PL_CODE_ONLINE = 7,
    PL_CODE_OFFLINE = 8,
    PL_CODE_KALLSYMS = 9,
    PL_CODE_FIRST_VALUES = 10,
    PL_CODE_PAGE_HEADER = 11,
    PL_CODE_EVENT_HEADER = 12,
    PL_CODE_METRIC = 13,
    PL_CODE_KERNEL_BUILD_ID = 14,
    PL_CODE_MODULE_BUILD_ID = 15,
};

/* One message of an attributes frame. */
struct pl_gator_message {
    uint32_t code; /* enum pl_gator_code */
    uint32_t pid;
    uint32_t tid;
    uint64_t time_ns;
    const char *text;
    struct pl_bytes module;
    struct pl_bytes bytes; /* a build-id, or packed first values: core, key, value, ... */
};

struct pl_gator_key {
    uint32_t key;
    bool is_inherited; /* each thread then has totals of its own under one id */
};

/* Zeroed, it has no events. The `source` of a decoded record is the index of its attribute. */
struct pl_gator_perf {
    struct pl_perf_decoder decoder;
    PL_VECTOR(struct pl_gator_key) keys; /* of each attribute */
    struct pl_map attrs_by_key;
    bool has_raw_clock; /* otherwise records are on the scheduler's clock */
};

void pl_gator_perf_deinit(struct pl_gator_perf *perf);

/* Takes the next message off a frame, and learns attributes and ids from it. One that makes no
 * sense fails the cursor. */
struct pl_error *pl_gator_perf_read(struct pl_gator_perf *perf, struct pl_cursor *body,
                                    struct pl_gator_message *message);

/* Takes the next block off a data frame: the packed records of one core. */
bool pl_gator_block_next(struct pl_cursor *body, uint32_t protocol, uint32_t *cpu,
                         struct pl_cursor *block);
/* Appends the block's next record. False at the end, or with the cursor failed. */
bool pl_gator_record_next(struct pl_cursor *block, struct pl_buffer *records);

bool pl_gator_is_timer(const struct pl_perf_attr *attr);
/* Whether its samples are of threads as they leave a core. */
bool pl_gator_is_switch_event(const struct pl_perf_attr *attr);

/* Counts what a progress line shows. Frames that it cannot read count for nothing. */
struct pl_gator_tally {
    struct pl_gator_perf perf;
    struct pl_buffer record;
    struct pl_map spe_overhangs; /* by core */
    uint64_t samples;
    uint64_t lost;
};

void pl_gator_tally_deinit(struct pl_gator_tally *tally);
struct pl_error *pl_gator_tally_add(struct pl_gator_tally *tally, uint32_t protocol,
                                    struct pl_cursor frame);

#endif
