/* The layout of a .plr, shared by its writer and reader. docs/report-format.md specifies it. */
#ifndef PL_REPORT_FORMAT_H
#define PL_REPORT_FORMAT_H

#include "base/buffer.h"
#include "base/cursor.h"

#define PL_REPORT_MAGIC "PLREPORT"

enum {
    PL_REPORT_VERSION = 1,
    PL_REPORT_MAGIC_SIZE = 8,
    PL_REPORT_HEADER_SIZE = 16,
    PL_BLOCK_HEADER_SIZE = 24,
    PL_ATTACHMENT_MAX_SIZE = 1 << 30,
};

enum pl_block_kind {
    PL_BLOCK_TABLE = 1,
    PL_BLOCK_SEGMENT = 2,
    PL_BLOCK_ATTACHMENT = 3,
    PL_BLOCK_COMMIT = 4,
};

/* A block's head is read when the report is opened, and its body only on demand. */
struct pl_block {
    uint32_t kind;
    uint32_t head_size;
    uint64_t body_size;
    uint32_t head_checksum;
};

uint32_t pl_report_checksum(struct pl_bytes bytes);

void pl_block_encode(const struct pl_block *block, struct pl_buffer *buffer);
/* False if the header's own checksum is wrong. */
bool pl_block_decode(const uint8_t header[PL_BLOCK_HEADER_SIZE], struct pl_block *block);

/* Numbers are packed as their distances from the least, each in as few bytes as the largest needs.
 */
struct pl_packing {
    uint64_t base;
    uint8_t width;
};

struct pl_packing pl_packing_choose(const uint64_t *values, size_t count);
void pl_pack(struct pl_packing packing, const uint64_t *values, size_t count,
             struct pl_buffer *buffer);
/* `packed` may be the start of `values` itself. The width is at most 8. */
void pl_unpack(struct pl_packing packing, const uint8_t *packed, size_t count, uint64_t *values);

#endif
