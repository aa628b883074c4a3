/* Encodes and decodes what a report keeps about machine code. */
#include "code/stored.h"

void pl_frame_sizes_add(struct pl_buffer *stored, uint32_t symbol, struct pl_frame_size size)
{
    if (!stored->size)
        pl_buffer_put_u8(stored, PL_CODE_VERSION);
    pl_buffer_put_uleb(stored, symbol);
    pl_buffer_put_uleb(stored, size.bytes);
    pl_buffer_put_u8(stored, size.kind);
    pl_buffer_put_u8(stored, size.origin);
}

struct pl_cursor pl_frame_sizes_open(struct pl_bytes stored)
{
    struct pl_cursor cursor = pl_cursor_of(stored);
    if (pl_cursor_u8(&cursor) != PL_CODE_VERSION)
        pl_cursor_fail(&cursor);
    return cursor;
}

bool pl_frame_sizes_next(struct pl_cursor *cursor, uint32_t *symbol, struct pl_frame_size *size)
{
    *symbol = (uint32_t)pl_cursor_uleb(cursor);
    size->bytes = (uint32_t)pl_cursor_uleb(cursor);
    size->kind = pl_cursor_u8(cursor);
    size->origin = pl_cursor_u8(cursor);
    if (size->kind >= PL_FRAME_KIND_COUNT)
        *size = (struct pl_frame_size){0};
    return !cursor->failed;
}
