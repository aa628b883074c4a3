/* Appends blocks to a .plr. */
#include "report/writer.h"

#include "base/file.h"
#include "base/map.h"
#include "report/tables.h"

enum {
    FLUSH_SIZE = 1 << 20,
    /* Blocks from elsewhere that are this large are written from where they lie. */
    LARGEST_COPIED = 32 << 10,
};

struct stored_table {
    size_t row_count;
    PL_VECTOR(uint64_t) block_hashes; /* to leave out the blocks that have not changed */
};

struct pl_writer {
    char *path;
    int fd;
    struct pl_blocks blocks;
    struct stored_table tables[PL_MODEL_TABLE_COUNT];
    enum pl_report_stage stage; /* of the last commit */
};

struct pl_error *pl_writer_create(const char *path, struct pl_writer **writer)
{
    struct pl_writer *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    created->fd = -1;
    created->path = strdup(path);
    struct pl_buffer *header = &created->blocks.finished;
    pl_buffer_put(header, PL_REPORT_MAGIC, PL_REPORT_MAGIC_SIZE);
    pl_buffer_put_u32(header, PL_REPORT_VERSION);
    pl_buffer_put_u32(header, 0);
    struct pl_error *error = created->path && !header->failed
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
    for (size_t i = 0; i < PL_MODEL_TABLE_COUNT; i++)
        pl_vector_deinit(&writer->tables[i].block_hashes);
    pl_blocks_deinit(&writer->blocks);
    pl_file_close(&writer->fd);
    free(writer->path);
    free(writer);
}

static struct pl_error *write_out(struct pl_writer *writer, struct pl_blocks *blocks)
{
    PL_TRY_ALLOC(!blocks->finished.failed);
    PL_TRY(pl_file_write(writer->fd, writer->path, blocks->finished.data, blocks->finished.size));
    blocks->finished.size = 0;
    return NULL;
}

static struct pl_error *flush_if_full(struct pl_writer *writer)
{
    return writer->blocks.finished.size >= FLUSH_SIZE ? write_out(writer, &writer->blocks) : NULL;
}

struct pl_error *pl_writer_append(struct pl_writer *writer, struct pl_blocks *blocks)
{
    if (blocks->finished.size > LARGEST_COPIED) {
        PL_TRY(write_out(writer, &writer->blocks));
        return write_out(writer, blocks);
    }
    pl_buffer_put(&writer->blocks.finished, blocks->finished.data, blocks->finished.size);
    blocks->finished.size = 0;
    return flush_if_full(writer);
}

struct pl_error *pl_writer_add_segment(struct pl_writer *writer, enum pl_stream_kind kind,
                                       uint32_t stream,
                                       const uint64_t *const columns[PL_SEGMENT_COLUMN_COUNT],
                                       size_t rows)
{
    PL_TRY(pl_blocks_add_segment(&writer->blocks, kind, stream, columns, rows));
    return flush_if_full(writer);
}

struct pl_error *pl_writer_add_row(struct pl_writer *writer, enum pl_stream_kind kind,
                                   uint32_t stream, const uint64_t row[PL_STREAM_COLUMN_COUNT])
{
    struct pl_waiting_row waiting;
    memcpy(waiting.values, row, sizeof waiting.values);
    PL_TRY(pl_blocks_add_rows(&writer->blocks, kind, stream, &waiting, 1));
    return flush_if_full(writer);
}

struct pl_error *pl_writer_attach(struct pl_writer *writer, enum pl_attachment_kind kind,
                                  uint32_t key, struct pl_bytes contents)
{
    PL_TRY(pl_blocks_attach(&writer->blocks, kind, key, contents));
    return flush_if_full(writer);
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
        pl_model_encode(model, table, first, &writer->blocks.head);
        if (!only_grows) {
            uint64_t *known = &stored->block_hashes.items[first / PL_TABLE_BLOCK_ROWS];
            uint64_t hash = pl_hash_bytes(writer->blocks.head.data, writer->blocks.head.size);
            if (hash == *known) {
                writer->blocks.head.size = 0;
                continue;
            }
            *known = hash;
        }
        PL_TRY(pl_blocks_finish(&writer->blocks, PL_BLOCK_TABLE));
        PL_TRY(flush_if_full(writer));
    }
    stored->row_count = count;
    return NULL;
}

struct pl_error *pl_writer_commit(struct pl_writer *writer, const struct pl_model *model,
                                  enum pl_report_stage stage)
{
    PL_TRY(pl_blocks_finish_rows(&writer->blocks));
    for (enum pl_model_table table = 0; table < PL_MODEL_TABLE_COUNT; table++)
        PL_TRY(write_table(writer, model, table, stage != writer->stage));
    writer->stage = stage;
    pl_buffer_put_u32(&writer->blocks.head, stage);
    PL_TRY(pl_blocks_finish(&writer->blocks, PL_BLOCK_COMMIT));
    return write_out(writer, &writer->blocks);
}
