/* Appends blocks to a .plr. */
#include "report/writer.h"

#include <zstd.h>

#include "base/file.h"
#include "base/map.h"
#include "report/format.h"
#include "report/tables.h"

enum {
    FLUSH_SIZE = 1 << 20,
    /* Counters and losses can have thousands of streams, each of which holds rows back. */
    SPARSE_SEGMENT_ROWS = 1 << 11,
    TEXT_COMPRESSION_LEVEL = 1,
    CODE_COMPRESSION_LEVEL = -5, /* it comes in thousands of small parts */
};

struct row {
    uint64_t values[PL_STREAM_COLUMN_COUNT];
};

struct stream {
    PL_VECTOR(struct row) rows;
};

struct stored_table {
    size_t row_count;
    PL_VECTOR(uint64_t) block_hashes; /* to leave out the blocks that have not changed */
};

struct pl_writer {
    char *path;
    int fd;
    struct pl_buffer pending;
    struct pl_buffer head;
    struct pl_buffer body;
    PL_VECTOR(uint64_t) column;
    PL_VECTOR(struct stream) streams[PL_STREAM_KIND_COUNT];
    struct stored_table tables[PL_MODEL_TABLE_COUNT];
    enum pl_report_stage stage; /* of the last commit */
    ZSTD_CCtx *compressor;
};

struct pl_error *pl_writer_create(const char *path, struct pl_writer **writer)
{
    struct pl_writer *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->fd = -1;
    created->path = strdup(path);
    created->compressor = ZSTD_createCCtx();
    pl_buffer_put(&created->pending, PL_REPORT_MAGIC, PL_REPORT_MAGIC_SIZE);
    pl_buffer_put_u32(&created->pending, PL_REPORT_VERSION);
    pl_buffer_put_u32(&created->pending, 0);
    struct pl_error *error = created->path && created->compressor
                                 ? pl_file_create(path, false, &created->fd)
                                 : pl_error_no_memory();
    if (error)
        pl_writer_destroy(created);
    else
        *writer = created;
    return error;
}

void pl_writer_destroy(struct pl_writer *writer)
{
    if (!writer)
        return;
    for (size_t kind = 0; kind < PL_STREAM_KIND_COUNT; kind++) {
        for (size_t i = 0; i < writer->streams[kind].count; i++)
            pl_vector_deinit(&writer->streams[kind].items[i].rows);
        pl_vector_deinit(&writer->streams[kind]);
    }
    for (size_t i = 0; i < PL_MODEL_TABLE_COUNT; i++)
        pl_vector_deinit(&writer->tables[i].block_hashes);
    pl_vector_deinit(&writer->column);
    pl_buffer_deinit(&writer->pending);
    pl_buffer_deinit(&writer->head);
    pl_buffer_deinit(&writer->body);
    ZSTD_freeCCtx(writer->compressor);
    pl_file_close(&writer->fd);
    free(writer->path);
    free(writer);
}

static struct pl_error *flush(struct pl_writer *writer)
{
    PL_TRY(pl_file_write(writer->fd, writer->path, writer->pending.data, writer->pending.size));
    writer->pending.size = 0;
    return NULL;
}

/* Makes a block of the writer's head and body, and empties them. */
static struct pl_error *finish_block(struct pl_writer *writer, enum pl_block_kind kind)
{
    PL_TRY_ALLOC(!writer->head.failed && !writer->body.failed && writer->head.size <= UINT32_MAX);
    struct pl_block block = {kind, (uint32_t)writer->head.size, writer->body.size,
                             pl_report_checksum(pl_buffer_bytes(&writer->head))};
    pl_block_encode(&block, &writer->pending);
    pl_buffer_put(&writer->pending, writer->head.data, writer->head.size);
    pl_buffer_put(&writer->pending, writer->body.data, writer->body.size);
    writer->head.size = writer->body.size = 0;
    PL_TRY_ALLOC(!writer->pending.failed);
    return writer->pending.size >= FLUSH_SIZE ? flush(writer) : NULL;
}

static void begin_segment(struct pl_writer *writer, enum pl_stream_kind kind, uint32_t index,
                          size_t count, uint64_t first_ns, uint64_t last_ns)
{
    pl_buffer_put_u32(&writer->head, kind);
    pl_buffer_put_u32(&writer->head, index);
    pl_buffer_put_u32(&writer->head, (uint32_t)count);
    pl_buffer_put_u64(&writer->head, first_ns);
    pl_buffer_put_u64(&writer->head, last_ns);
}

static struct pl_error *put_column(struct pl_writer *writer, const uint64_t *values, size_t count)
{
    struct pl_packing packing = pl_packing_choose(values, count);
    size_t start = writer->body.size;
    pl_pack(packing, values, count, &writer->body);
    PL_TRY_ALLOC(!writer->body.failed);
    pl_buffer_put_u8(&writer->head, packing.width);
    pl_buffer_put_u64(&writer->head, packing.base);
    pl_buffer_put_u32(&writer->head, pl_report_checksum((struct pl_bytes){
                                         writer->body.data + start, writer->body.size - start}));
    return NULL;
}

static struct pl_error *write_segment(struct pl_writer *writer, enum pl_stream_kind kind,
                                      uint32_t index)
{
    struct stream *stream = &writer->streams[kind].items[index];
    size_t count = stream->rows.count;
    if (!count)
        return NULL;
    PL_TRY_ALLOC(pl_vector_reserve(&writer->column, count));
    begin_segment(writer, kind, index, count, stream->rows.items[0].values[PL_STREAM_TIME],
                  pl_vector_last(&stream->rows)->values[PL_STREAM_TIME]);
    for (size_t column = 0; column < PL_STREAM_COLUMN_COUNT; column++) {
        for (size_t i = 0; i < count; i++)
            writer->column.items[i] = stream->rows.items[i].values[column];
        PL_TRY(put_column(writer, writer->column.items, count));
    }
    stream->rows.count = 0;
    return finish_block(writer, PL_BLOCK_SEGMENT);
}

struct pl_error *pl_writer_add_segment(struct pl_writer *writer, enum pl_stream_kind kind,
                                       uint32_t stream,
                                       const uint64_t *const columns[PL_SEGMENT_COLUMN_COUNT],
                                       size_t rows)
{
    if (!rows)
        return NULL;
    begin_segment(writer, kind, stream, rows, columns[PL_STREAM_TIME][0],
                  columns[PL_STREAM_TIME][rows - 1]);
    for (size_t column = 0; column < PL_SEGMENT_COLUMN_COUNT; column++)
        PL_TRY(put_column(writer, columns[column], rows));
    return finish_block(writer, PL_BLOCK_SEGMENT);
}

struct pl_error *pl_writer_add_row(struct pl_writer *writer, enum pl_stream_kind kind,
                                   uint32_t stream, const uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    /* Small enough for the rows to stay in the cache while they are turned into columns. */
    const size_t dense_rows = PL_SEGMENT_MAX_ROWS / 8;
    if (stream >= writer->streams[kind].count)
        PL_TRY_ALLOC(pl_vector_resize(&writer->streams[kind], (size_t)stream + 1));
    struct stream *waiting = &writer->streams[kind].items[stream];
    PL_TRY_ALLOC(pl_vector_reserve(&waiting->rows, waiting->rows.count + 1));
    memcpy(&waiting->rows.items[waiting->rows.count++], row, sizeof(struct row));
    bool is_dense = kind == PL_STREAM_SAMPLES || kind == PL_STREAM_SWITCHES;
    if (waiting->rows.count < (is_dense ? dense_rows : SPARSE_SEGMENT_ROWS))
        return NULL;
    return write_segment(writer, kind, stream);
}

struct pl_error *pl_writer_attach(struct pl_writer *writer, enum pl_attachment_kind kind,
                                  uint32_t key, struct pl_bytes contents)
{
    if (contents.size > PL_ATTACHMENT_MAX_SIZE)
        return pl_error_create(PL_ERROR_LIMIT, "a report cannot hold a part of %zu bytes",
                               contents.size);
    size_t room = ZSTD_compressBound(contents.size);
    uint8_t *place = pl_buffer_extend(&writer->body, room);
    PL_TRY_ALLOC(place);
    size_t size = ZSTD_compressCCtx(writer->compressor, place, room, contents.data, contents.size,
                                    kind == PL_ATTACHMENT_CODE ? CODE_COMPRESSION_LEVEL
                                                               : TEXT_COMPRESSION_LEVEL);
    PL_TRY_ALLOC(!ZSTD_isError(size));
    writer->body.size = size;
    pl_buffer_put_u32(&writer->head, kind);
    pl_buffer_put_u32(&writer->head, key);
    pl_buffer_put_u32(&writer->head, (uint32_t)contents.size);
    pl_buffer_put_u32(&writer->head, pl_report_checksum(pl_buffer_bytes(&writer->body)));
    return finish_block(writer, PL_BLOCK_ATTACHMENT);
}

static struct pl_error *write_table(struct pl_writer *writer, const struct pl_model *model,
                                    enum pl_model_table table, bool is_new_stage)
{
    struct stored_table *stored = &writer->tables[table];
    bool only_grows = (table == PL_MODEL_FRAMES && !is_new_stage) || table == PL_MODEL_STACKS ||
                      table == PL_MODEL_FUNCTIONS || table == PL_MODEL_LOCATIONS ||
                      table == PL_MODEL_PAGES;
    size_t count = pl_model_row_count(model, table);
    PL_TRY_ALLOC(pl_vector_resize(&stored->block_hashes, count / PL_TABLE_BLOCK_ROWS + 1));
    for (size_t first = only_grows ? stored->row_count : 0; first < count;
         first += PL_TABLE_BLOCK_ROWS) {
        pl_model_encode(model, table, first, &writer->head);
        if (!only_grows) {
            uint64_t *known = &stored->block_hashes.items[first / PL_TABLE_BLOCK_ROWS];
            uint64_t hash = pl_hash_bytes(writer->head.data, writer->head.size);
            if (hash == *known) {
                writer->head.size = 0;
                continue;
            }
            *known = hash;
        }
        PL_TRY(finish_block(writer, PL_BLOCK_TABLE));
    }
    stored->row_count = count;
    return NULL;
}

struct pl_error *pl_writer_commit(struct pl_writer *writer, const struct pl_model *model,
                                  enum pl_report_stage stage)
{
    for (enum pl_stream_kind kind = 0; kind < PL_STREAM_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < writer->streams[kind].count; i++)
            PL_TRY(write_segment(writer, kind, i));
    }
    for (enum pl_model_table table = 0; table < PL_MODEL_TABLE_COUNT; table++)
        PL_TRY(write_table(writer, model, table, stage != writer->stage));
    writer->stage = stage;
    pl_buffer_put_u32(&writer->head, stage);
    PL_TRY(finish_block(writer, PL_BLOCK_COMMIT));
    return flush(writer);
}
