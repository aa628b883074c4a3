/* Block headers and packed numbers. */
#include "report/format.h"

#include <libdeflate.h>

uint32_t pl_report_checksum(struct pl_bytes bytes)
{
    return libdeflate_crc32(0, bytes.data, bytes.size);
}

static uint32_t header_checksum(const uint8_t *header)
{
    return pl_report_checksum((struct pl_bytes){header, PL_BLOCK_HEADER_SIZE - sizeof(uint32_t)});
}

void pl_block_encode(const struct pl_block *block, struct pl_buffer *buffer)
{
    size_t start = buffer->size;
    pl_buffer_put_u32(buffer, block->kind);
    pl_buffer_put_u32(buffer, block->head_size);
    pl_buffer_put_u64(buffer, block->body_size);
    pl_buffer_put_u32(buffer, block->head_checksum);
    if (!buffer->failed)
        pl_buffer_put_u32(buffer, header_checksum(buffer->data + start));
}

bool pl_block_decode(const uint8_t header[PL_BLOCK_HEADER_SIZE], struct pl_block *block)
{
    struct pl_cursor cursor = pl_cursor_over(header, PL_BLOCK_HEADER_SIZE);
    block->kind = pl_cursor_u32(&cursor);
    block->head_size = pl_cursor_u32(&cursor);
    block->body_size = pl_cursor_u64(&cursor);
    block->head_checksum = pl_cursor_u32(&cursor);
    return pl_cursor_u32(&cursor) == header_checksum(header);
}

struct pl_packing pl_packing_choose(const uint64_t *values, size_t count)
{
    uint64_t least = count ? values[0] : 0;
    uint64_t most = least;
    for (size_t i = 0; i < count; i++) {
        least = PL_MIN(least, values[i]);
        most = PL_MAX(most, values[i]);
    }
    struct pl_packing packing = {.base = least};
    for (uint64_t range = most - least; range; range >>= 8)
        packing.width++;
    return packing;
}

void pl_pack(struct pl_packing packing, const uint64_t *values, size_t count,
             struct pl_buffer *buffer)
{
    /* Each value is stored whole, and its spare bytes are overwritten by the next. */
    uint8_t *place = pl_buffer_extend(buffer, count * packing.width + sizeof *values);
    if (!place)
        return;
    for (size_t i = 0; packing.width && i < count; i++) {
        uint64_t distance = values[i] - packing.base;
        memcpy(place + i * packing.width, &distance, sizeof distance);
    }
    buffer->size -= sizeof *values;
}

/* Backwards, so that it works in place. Inlined for each width, so that the copy is one load. */
static inline void unpack_width(uint64_t base, const uint8_t *packed, size_t count,
                                uint64_t *values, size_t width)
{
    while (count--) {
        uint64_t distance = 0;
        for (size_t i = 0; i < width; i++)
            distance |= (uint64_t)packed[count * width + i] << 8 * i;
        values[count] = base + distance;
    }
}

void pl_unpack(struct pl_packing packing, const uint8_t *packed, size_t count, uint64_t *values)
{
    switch (packing.width) {
    case 1:
        unpack_width(packing.base, packed, count, values, 1);
        break;
    case 2:
        unpack_width(packing.base, packed, count, values, 2);
        break;
    case 3:
        unpack_width(packing.base, packed, count, values, 3);
        break;
    case 4:
        unpack_width(packing.base, packed, count, values, 4);
        break;
    default:
        unpack_width(packing.base, packed, count, values, packing.width);
        break;
    }
}
