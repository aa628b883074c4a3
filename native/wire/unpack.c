/* Decompresses chunks. It stands apart so that the agent is linked without the decompressor. */
#include <zstd.h>
#include <zstd_errors.h>

#include "wire/chunk.h"
#include "wire/filter.h"

enum {
    LARGEST_WINDOW_LOG = 24,
    FRAME_STEP = 1 << 20,
};

void pl_unpacker_deinit(struct pl_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->context);
    unpacker->context = NULL;
}

static bool prepare(struct pl_unpacker *unpacker, struct pl_buffer *output)
{
    if (!unpacker->context && (unpacker->context = ZSTD_createDCtx()))
        ZSTD_DCtx_setParameter(unpacker->context, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    if (!unpacker->context)
        output->failed = true;
    return !output->failed;
}

/* Appends up to `room` bytes, and returns what zstd does: 0 at the end of a frame. */
static size_t decompress_some(struct pl_unpacker *unpacker, ZSTD_inBuffer *input, size_t room,
                              struct pl_buffer *contents)
{
    ZSTD_outBuffer output = {pl_buffer_extend(contents, room), room, 0};
    if (!output.dst)
        return SIZE_MAX;
    size_t result = ZSTD_decompressStream(unpacker->context, &output, input);
    contents->size -= room - output.pos;
    contents->failed |= ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation;
    return result;
}

bool pl_unpacker_take(struct pl_unpacker *unpacker, const struct pl_chunk *chunk,
                      struct pl_buffer *payload)
{
    if (chunk->packing == PL_PACKING_NONE) {
        pl_buffer_put(payload, chunk->payload.data, chunk->payload.size);
        return !payload->failed;
    }
    int packing = chunk->packing & ~PL_PACKING_FILTERED;
    if (!packing || packing > PL_PACKING_ZSTD_CONTINUED || !prepare(unpacker, payload))
        return false;
    if (packing == PL_PACKING_ZSTD)
        ZSTD_DCtx_reset(unpacker->context, ZSTD_reset_session_only);
    size_t start = payload->size;
    ZSTD_inBuffer input = {chunk->payload.data, chunk->payload.size, 0};
    /* The spare byte shows a payload that is longer than it claims. */
    size_t result = decompress_some(unpacker, &input, (size_t)chunk->unpacked_size + 1, payload);
    if (ZSTD_isError(result) || input.pos != input.size ||
        payload->size - start != chunk->unpacked_size)
        return false;
    if (chunk->packing & PL_PACKING_FILTERED)
        pl_filter_undo(payload->data + start, chunk->unpacked_size);
    return true;
}

bool pl_unpack_frames(struct pl_bytes frames, size_t limit, struct pl_buffer *contents)
{
    PL_CLEANUP(pl_unpacker_deinit) struct pl_unpacker unpacker = {0};
    if (!prepare(&unpacker, contents))
        return false;
    size_t start = contents->size;
    ZSTD_inBuffer input = {frames.data, frames.size, 0};
    for (size_t result = 0; result || input.pos < input.size;) {
        size_t before = contents->size + input.pos;
        result = decompress_some(&unpacker, &input, FRAME_STEP, contents);
        if (ZSTD_isError(result) || contents->size + input.pos == before ||
            contents->size - start > limit)
            return false;
    }
    return true;
}
