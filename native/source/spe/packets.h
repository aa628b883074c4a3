/* Turns one stream of SPE packets into operations. The stream may be cut anywhere. */
#ifndef PL_SOURCE_SPE_PACKETS_H
#define PL_SOURCE_SPE_PACKETS_H

#include "source/spe/origins.h"

enum {
    PL_SPE_LONGEST_PACKET = 10
};

/* What is known of a record beside its operation, while its packets arrive. */
struct pl_spe_record {
    uint8_t data_source; /* plus one; 0 for none */
    bool has_packets;
    bool has_address;
};

/* Zeroed, it stands at the start of a stream. */
struct pl_spe_decoder {
    const struct pl_spe_origins *origins; /* null for a core whose codes are not known */
    uint64_t offset;                      /* in the stream, of the next byte that it is given */
    uint64_t skip_until;                  /* the end of an alignment packet */
    struct pl_spe_record record;
    struct pl_traced_operation unfinished;
    uint8_t carried[PL_SPE_LONGEST_PACKET]; /* the start of a packet that was cut */
    size_t carried_size;

    uint64_t broken_records; /* cut off, or without an instruction's address */
    uint64_t unknown_packets;
    uint64_t unnamed_origins; /* loads whose data source has no known meaning */
};

/* Consumes `bytes` until they end or `room` operations are complete, and returns how many are.
 * Their `time_ns` is still the timer's count, or 0; their `cpu` is not set. */
size_t pl_spe_decode(struct pl_spe_decoder *decoder, struct pl_bytes *bytes,
                     struct pl_traced_operation *operations, size_t room);

/* Says that the stream breaks off here, and goes on with a new record at `offset`. */
void pl_spe_decoder_restart(struct pl_spe_decoder *decoder, uint64_t offset);

#endif
