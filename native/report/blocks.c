/* Segments and attachments, as blocks. */
#include "report/blocks.h"

#include <zstd.h>

enum {
    /* Few enough for the rows to stay in the cache while they are turned into columns. */
    DENSE_SEGMENT_ROWS = PL_SEGMENT_MAX_ROWS / 8,
    /* Counters and losses can have thousands of streams, each of which holds rows back. */
    SPARSE_SEGMENT_ROWS = 1 << 11,
    TEXT_COMPRESSION_LEVEL = 1,
    CODE_COMPRESSION_LEVEL = -5, /* it comes in thousands of parts */
    /* Less code would shrink by only a seventh, so it gets a level that hardly looks. */
    SMALL_CODE_SIZE = 2 << 10,
    SMALL_CODE_COMPRESSION_LEVEL = -1000,
};

void pl_blocks_deinit(struct pl_blocks *blocks)
{
    for (size_t kind = 0; kind < PL_STREAM_KIND_COUNT; kind++) {
        for (size_t i = 0; i < blocks->streams[kind].count; i++)
            pl_vector_deinit(&blocks->streams[kind].items[i].rows);
        pl_vector_deinit(&blocks->streams[kind]);
    }
    pl_vector_deinit(&blocks->column);
    pl_buffer_deinit(&blocks->finished);
    pl_buffer_deinit(&blocks->head);
    pl_buffer_deinit(&blocks->body);
    ZSTD_freeCCtx(PL_TAKE(blocks->compressor));
}

struct pl_error *pl_blocks_finish(struct pl_blocks *blocks, enum pl_block_kind kind)
{
    PL_TRY_ALLOC(!blocks->head.failed && !blocks->body.failed && blocks->head.size <= UINT32_MAX);
    struct pl_block block = {kind, (uint32_t)blocks->head.size, blocks->body.size,
                             pl_report_checksum(pl_buffer_bytes(&blocks->head))};
    pl_block_encode(&block, &blocks->finished);
    pl_buffer_put(&blocks->finished, blocks->head.data, blocks->head.size);
    pl_buffer_put(&blocks->finished, blocks->body.data, blocks->body.size);
    blocks->head.size = blocks->body.size = 0;
    PL_TRY_ALLOC(!blocks->finished.failed);
    return NULL;
}

static void begin_segment(struct pl_blocks *blocks, enum pl_stream_kind kind, uint32_t index,
                          size_t count, uint64_t first_ns, uint64_t last_ns)
{
    pl_buffer_put_u32(&blocks->head, kind);
    pl_buffer_put_u32(&blocks->head, index);
    pl_buffer_put_u32(&blocks->head, (uint32_t)count);
    pl_buffer_put_u64(&blocks->head, first_ns);
    pl_buffer_put_u64(&blocks->head, last_ns);
}

static struct pl_error *put_column(struct pl_blocks *blocks, const uint64_t *values, size_t count)
{
    struct pl_packing packing = pl_packing_choose(values, count);
    size_t start = blocks->body.size;
    pl_pack(packing, values, count, &blocks->body);
    PL_TRY_ALLOC(!blocks->body.failed);
    pl_buffer_put_u8(&blocks->head, packing.width);
    pl_buffer_put_u64(&blocks->head, packing.base);
    pl_buffer_put_u32(&blocks->head, pl_report_checksum((struct pl_bytes){
                                         blocks->body.data + start, blocks->body.size - start}));
    return NULL;
}

static struct pl_error *finish_segment(struct pl_blocks *blocks, enum pl_stream_kind kind,
                                       uint32_t index)
{
    struct pl_waiting_stream *stream = &blocks->streams[kind].items[index];
    size_t count = stream->rows.count;
    if (!count)
        return NULL;
    PL_TRY_ALLOC(pl_vector_reserve(&blocks->column, count));
    begin_segment(blocks, kind, index, count, stream->rows.items[0].values[PL_STREAM_TIME],
                  pl_vector_last(&stream->rows)->values[PL_STREAM_TIME]);
    for (size_t column = 0; column < PL_STREAM_COLUMN_COUNT; column++) {
        for (size_t i = 0; i < count; i++)
            blocks->column.items[i] = stream->rows.items[i].values[column];
        PL_TRY(put_column(blocks, blocks->column.items, count));
    }
    stream->rows.count = 0;
    return pl_blocks_finish(blocks, PL_BLOCK_SEGMENT);
}

struct pl_error *pl_blocks_add_segment(struct pl_blocks *blocks, enum pl_stream_kind kind,
                                       uint32_t stream,
                                       const uint64_t *const columns[PL_SEGMENT_COLUMN_COUNT],
                                       size_t rows)
{
    if (!rows)
        return NULL;
    begin_segment(blocks, kind, stream, rows, columns[PL_STREAM_TIME][0],
                  columns[PL_STREAM_TIME][rows - 1]);
    for (size_t column = 0; column < PL_SEGMENT_COLUMN_COUNT; column++)
        PL_TRY(put_column(blocks, columns[column], rows));
    return pl_blocks_finish(blocks, PL_BLOCK_SEGMENT);
}

struct pl_error *pl_blocks_add_rows(struct pl_blocks *blocks, enum pl_stream_kind kind,
                                    uint32_t stream, const struct pl_waiting_row *rows,
                                    size_t count)
{
    bool is_dense = kind == PL_STREAM_SAMPLES || kind == PL_STREAM_SWITCHES;
    size_t most = is_dense ? DENSE_SEGMENT_ROWS : SPARSE_SEGMENT_ROWS;
    if (stream >= blocks->streams[kind].count)
        PL_TRY_ALLOC(pl_vector_resize(&blocks->streams[kind], (size_t)stream + 1));
    struct pl_waiting_stream *waiting = &blocks->streams[kind].items[stream];
    for (size_t done = 0; done < count;) {
        size_t fitting = PL_MIN(count - done, most - waiting->rows.count);
        PL_TRY_ALLOC(pl_vector_reserve(&waiting->rows, waiting->rows.count + fitting));
        memcpy(waiting->rows.items + waiting->rows.count, rows + done, fitting * sizeof *rows);
        waiting->rows.count += fitting;
        done += fitting;
        if (waiting->rows.count == most)
            PL_TRY(finish_segment(blocks, kind, stream));
    }
    return NULL;
}

static int compression_level(enum pl_attachment_kind kind, size_t size)
{
    if (kind != PL_ATTACHMENT_CODE)
        return TEXT_COMPRESSION_LEVEL;
    return size < SMALL_CODE_SIZE ? SMALL_CODE_COMPRESSION_LEVEL : CODE_COMPRESSION_LEVEL;
}

struct pl_error *pl_blocks_attach(struct pl_blocks *blocks, enum pl_attachment_kind kind,
                                  uint32_t key, struct pl_bytes contents)
{
    if (contents.size > PL_ATTACHMENT_MAX_SIZE)
        return pl_error_create(PL_ERROR_LIMIT, "a report cannot hold a part of %zu bytes",
                               contents.size);
    if (!blocks->compressor)
        PL_TRY_ALLOC(blocks->compressor = ZSTD_createCCtx());
    size_t room = ZSTD_compressBound(contents.size);
    uint8_t *place = pl_buffer_extend(&blocks->body, room);
    PL_TRY_ALLOC(place);
    size_t size = ZSTD_compressCCtx(blocks->compressor, place, room, contents.data, contents.size,
                                    compression_level(kind, contents.size));
    PL_TRY_ALLOC(!ZSTD_isError(size));
    blocks->body.size = size;
    pl_buffer_put_u32(&blocks->head, kind);
    pl_buffer_put_u32(&blocks->head, key);
    pl_buffer_put_u32(&blocks->head, (uint32_t)contents.size);
    pl_buffer_put_u32(&blocks->head, pl_report_checksum(pl_buffer_bytes(&blocks->body)));
    return pl_blocks_finish(blocks, PL_BLOCK_ATTACHMENT);
}

struct pl_error *pl_blocks_finish_rows(struct pl_blocks *blocks)
{
    for (enum pl_stream_kind kind = 0; kind < PL_STREAM_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < blocks->streams[kind].count; i++)
            PL_TRY(finish_segment(blocks, kind, i));
    }
    return NULL;
}
