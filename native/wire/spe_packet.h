/* The framing of SPE's packets, which is all that counting their records takes. */
#ifndef PL_WIRE_SPE_PACKET_H
#define PL_WIRE_SPE_PACKET_H

#include "base/cursor.h"

enum {
    PL_SPE_HEADER_END = 0x01,
    PL_SPE_HEADER_FIRST_WITH_PAYLOAD = 0x40,
    PL_SPE_HEADER_TIMESTAMP = 0x71, /* it ends a record too */
};

/* A header's bits 5:4 give the size of its payload, so even an unknown packet can be passed over.
 */
static inline size_t pl_spe_payload_size(unsigned header)
{
    return header < PL_SPE_HEADER_FIRST_WITH_PAYLOAD ? 0 : (size_t)1 << (header >> 4 & 3);
}

/* Counts the records that end in the next piece of a stream. `*overhang` starts at 0, and carries
 * how much of a packet lies beyond the piece. */
static inline uint64_t pl_spe_count_records(struct pl_bytes piece, uint32_t *overhang)
{
    uint64_t count = 0;
    size_t next = *overhang;
    while (next < piece.size) {
        unsigned header = piece.data[next];
        count += header == PL_SPE_HEADER_END || header == PL_SPE_HEADER_TIMESTAMP;
        next += 1 + pl_spe_payload_size(header);
    }
    *overhang = (uint32_t)(next - piece.size);
    return count;
}

#endif
