#include "support/sealing.h"

#include <zstd.h>

#include "wire/chunk.h"

void put_zstd_frame(struct pl_bytes contents, struct pl_buffer *frames)
{
    static ZSTD_CCtx *context;
    if (!context)
        context = ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(contents.size);
    uint8_t *place = pl_buffer_extend(frames, room);
    REQUIRE(context && place);
    size_t size = ZSTD_compressCCtx(context, place, room, contents.data, contents.size, 1);
    REQUIRE(!ZSTD_isError(size));
    frames->size -= room - size;
}

void put_chunk(struct pl_bytes part, struct pl_buffer *chunks)
{
    struct pl_cursor cursor = pl_cursor_of(part);
    enum pl_chunk_kind kind = pl_cursor_u16(&cursor);
    uint8_t packing = pl_cursor_u8(&cursor);
    struct pl_bytes payload = pl_cursor_bytes(&cursor, pl_cursor_left(&cursor));
    if (!kind) {
        pl_buffer_put(chunks, payload.data, payload.size);
    } else if (packing == 1 || packing == 2) {
        PL_CLEANUP(pl_packer_deinit) struct pl_packer packer = {.is_filtered = packing == 2};
        pl_packer_put(&packer, kind, payload, chunks);
    } else {
        size_t start = pl_chunk_begin(chunks);
        pl_buffer_put(chunks, payload.data, payload.size);
        pl_chunk_end(chunks, start, kind);
    }
}
