/* Frames, checks and compresses chunks. */
#include "wire/chunk.h"

#include <zlib.h>
#include <zstd.h>

#include "base/cursor.h"

enum {
    MAGIC = 0x4b434c50, /* "PLCK" */
    CHECKSUM_OFFSET = 16,
    QUICK_LEVEL = 1,
    THOROUGH_LEVEL = 6,
    WINDOW_LOG = 19,
    THOROUGH_HASH_LOG = 17,
    /* A new frame is a place where a reader can start. */
    LONGEST_FRAME = 4 << 20,
};

static uint32_t checksum_of(const uint8_t *chunk, size_t size)
{
    uLong sum = crc32(0, chunk, CHECKSUM_OFFSET);
    return (uint32_t)crc32(sum, chunk + PL_CHUNK_HEADER_SIZE, (uInt)(size - PL_CHUNK_HEADER_SIZE));
}

enum pl_chunk_state pl_chunk_parse_header(struct pl_bytes bytes, struct pl_chunk *chunk)
{
    struct pl_cursor header = pl_cursor_of(bytes);
    if (pl_cursor_u32(&header) != MAGIC && !header.failed)
        return PL_CHUNK_DAMAGED;
    if (bytes.size < PL_CHUNK_HEADER_SIZE)
        return PL_CHUNK_PARTIAL;
    *chunk = (struct pl_chunk){0};
    chunk->kind = pl_cursor_u16(&header);
    chunk->packing = pl_cursor_u16(&header);
    uint32_t payload_size = pl_cursor_u32(&header);
    chunk->unpacked_size = pl_cursor_u32(&header);
    if (payload_size > PL_CHUNK_MAX_SIZE || chunk->unpacked_size > PL_CHUNK_MAX_SIZE)
        return PL_CHUNK_DAMAGED;
    chunk->size = PL_CHUNK_HEADER_SIZE + payload_size;
    return PL_CHUNK_WHOLE;
}

enum pl_chunk_state pl_chunk_parse(struct pl_bytes bytes, struct pl_chunk *chunk)
{
    enum pl_chunk_state state = pl_chunk_parse_header(bytes, chunk);
    if (state != PL_CHUNK_WHOLE)
        return state;
    if (bytes.size < chunk->size)
        return PL_CHUNK_PARTIAL;
    struct pl_cursor rest = pl_cursor_at(bytes, CHECKSUM_OFFSET);
    if (pl_cursor_u32(&rest) != checksum_of(bytes.data, chunk->size))
        return PL_CHUNK_DAMAGED;
    chunk->whole = (struct pl_bytes){bytes.data, chunk->size};
    chunk->payload = pl_cursor_bytes(&rest, chunk->size - PL_CHUNK_HEADER_SIZE);
    return PL_CHUNK_WHOLE;
}

size_t pl_chunk_begin(struct pl_buffer *chunks)
{
    size_t start = chunks->size;
    pl_buffer_extend(chunks, PL_CHUNK_HEADER_SIZE);
    return start;
}

static void seal(struct pl_buffer *chunks, size_t start, enum pl_chunk_kind kind,
                 enum pl_chunk_packing packing, size_t unpacked_size)
{
    size_t size = chunks->size - start;
    if (size > PL_CHUNK_MAX_SIZE)
        chunks->failed = true;
    if (chunks->failed)
        return;
    uint8_t *chunk = chunks->data + start;
    uint32_t header[] = {MAGIC, (uint32_t)kind | (uint32_t)packing << 16,
                         (uint32_t)(size - PL_CHUNK_HEADER_SIZE), (uint32_t)unpacked_size};
    memcpy(chunk, header, sizeof header);
    uint32_t checksum = checksum_of(chunk, size);
    memcpy(chunk + CHECKSUM_OFFSET, &checksum, sizeof checksum);
}

void pl_chunk_end(struct pl_buffer *chunks, size_t start, enum pl_chunk_kind kind)
{
    seal(chunks, start, kind, PL_PACKING_NONE, chunks->size - start - PL_CHUNK_HEADER_SIZE);
}

void pl_packer_deinit(struct pl_packer *packer)
{
    ZSTD_freeCCtx(packer->context);
    *packer = (struct pl_packer){0};
}

static void compress_into(struct pl_packer *packer, struct pl_bytes bytes, ZSTD_EndDirective end,
                          struct pl_buffer *packed)
{
    if (!packer->context && (packer->context = ZSTD_createCCtx())) {
        ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel,
                               packer->is_thorough ? THOROUGH_LEVEL : QUICK_LEVEL);
        /* The agent is linked without the others: see cmake/SmallAgent.cmake. */
        ZSTD_CCtx_setParameter(packer->context, ZSTD_c_strategy,
                               packer->is_thorough ? ZSTD_lazy : ZSTD_fast);
        ZSTD_CCtx_setParameter(packer->context, ZSTD_c_windowLog, WINDOW_LOG);
        if (packer->is_thorough)
            ZSTD_CCtx_setParameter(packer->context, ZSTD_c_hashLog, THOROUGH_HASH_LOG);
    }
    size_t room = ZSTD_compressBound(bytes.size);
    ZSTD_inBuffer input = {bytes.data, bytes.size, 0};
    ZSTD_outBuffer output = {pl_buffer_extend(packed, room), room, 0};
    if (!packer->context || !output.dst ||
        ZSTD_compressStream2(packer->context, &output, &input, end) != 0)
        packed->failed = true;
    else
        packed->size -= room - output.pos;
}

void pl_packer_put(struct pl_packer *packer, enum pl_chunk_kind kind, struct pl_bytes payload,
                   struct pl_buffer *chunks)
{
    enum pl_chunk_packing packing =
        packer->frame_size ? PL_PACKING_ZSTD_CONTINUED : PL_PACKING_ZSTD;
    if (packer->is_filtered)
        packing |= PL_PACKING_FILTERED;
    packer->frame_size += payload.size + 1;
    if (packer->frame_size >= LONGEST_FRAME)
        packer->frame_size = 0;
    size_t start = pl_chunk_begin(chunks);
    compress_into(packer, payload, packer->frame_size ? ZSTD_e_flush : ZSTD_e_end, chunks);
    seal(chunks, start, kind, packing, payload.size);
}

void pl_packer_put_frame(struct pl_packer *packer, struct pl_bytes bytes, struct pl_buffer *frames)
{
    compress_into(packer, bytes, ZSTD_e_end, frames);
}
