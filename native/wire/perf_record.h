/* The one decoder of kernel perf records (include/uapi/linux/perf_event.h), whatever carries them.
 * A record's layout depends on the attribute of the event that produced it. */
#ifndef PL_WIRE_PERF_RECORD_H
#define PL_WIRE_PERF_RECORD_H

#include "base/cursor.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"
#include "wire/event.h"

enum {
    PL_PERF_HEADER_SIZE = 8
};

/* What the decoder needs of a struct perf_event_attr. */
struct pl_perf_attr {
    uint32_t type;
    uint64_t config;
    uint64_t period; /* or the frequency */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t branch_sample_type;
    uint64_t register_mask;
    uint32_t chain_limit;
    uint32_t stack_limit;
    bool uses_frequency;
    bool is_precise;
    bool has_sample_id;
    bool excludes_user_chain;
    bool uses_monotonic_clock;
    uint32_t source; /* the data source that its samples belong to, or PL_NONE */
};

/* Reads an attribute of any size, from the oldest to those newer than this build. */
struct pl_perf_attr pl_perf_attr_parse(struct pl_bytes bytes);

/* The events of one recording. Zeroed, it has none. With several, records are told apart by id. */
struct pl_perf_decoder {
    PL_VECTOR(struct pl_perf_attr) attrs;
    struct pl_map attrs_by_id;
};

void pl_perf_decoder_deinit(struct pl_perf_decoder *decoder);
struct pl_error *pl_perf_decoder_add_attr(struct pl_perf_decoder *decoder,
                                          const struct pl_perf_attr *attr);
/* Says that records with `id` come from the attribute that was added as number `attr_index`. */
struct pl_error *pl_perf_decoder_add_id(struct pl_perf_decoder *decoder, uint64_t id,
                                        uint32_t attr_index);

struct pl_perf_record {
    uint32_t type;
    uint16_t misc;
    struct pl_bytes bytes; /* the whole record, with its header */
};

/* Takes the next record. If it is not whole, returns false and leaves the cursor where it was;
 * if its size is impossible, fails the cursor as well. */
bool pl_perf_record_next(struct pl_cursor *cursor, struct pl_perf_record *record);

/* The time of a whole record, without decoding the rest; 0 when it has none. */
uint64_t pl_perf_record_time(const struct pl_perf_decoder *decoder, struct pl_bytes record);

void pl_perf_record_decode(const struct pl_perf_decoder *decoder, struct pl_bytes record,
                           struct pl_event *event);

#endif
