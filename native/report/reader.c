/* Opens a .plr: finds its last sound commit and loads what that covers. */
#include "report/reader.h"

#include <inttypes.h>

#include "base/file.h"
#include "report/format.h"
#include "report/limits.h"
#include "report/tables.h"

enum {
    WINDOW_SIZE = 16 << 10
};

struct placed_block {
    struct pl_block block;
    uint64_t offset;
};

struct loader {
    struct pl_reader *reader;
    enum pl_reader_extent extent;
    PL_VECTOR(struct placed_block) blocks;
    uint64_t file_size;
    struct pl_buffer window; /* most blocks are small, so each read takes several */
    uint64_t window_offset;
    uint64_t damage_offset; /* 0 for none */
};

static void loader_deinit(struct loader *loader)
{
    pl_reader_close(loader->reader);
    pl_vector_deinit(&loader->blocks);
    pl_buffer_deinit(&loader->window);
}

/* Part of the file, valid until the next call. */
static struct pl_error *look_at(struct loader *loader, uint64_t offset, size_t size,
                                struct pl_bytes *bytes)
{
    struct pl_buffer *window = &loader->window;
    if (offset < loader->window_offset || offset + size > loader->window_offset + window->size) {
        size_t wanted =
            PL_MAX(size, (size_t)PL_MIN(loader->file_size - offset, (uint64_t)WINDOW_SIZE));
        window->size = 0;
        loader->window_offset = offset;
        uint8_t *place = pl_buffer_extend(window, wanted);
        PL_TRY_ALLOC(place);
        PL_TRY(pl_file_read_at(loader->reader->fd, loader->reader->path, offset, place, wanted));
    }
    *bytes = (struct pl_bytes){window->data + (offset - loader->window_offset), size};
    return NULL;
}

static bool read_version(int fd, uint32_t *version)
{
    uint8_t header[PL_REPORT_HEADER_SIZE];
    if (!pl_succeeded(pl_file_read_at(fd, "", 0, header, sizeof header)) ||
        memcmp(header, PL_REPORT_MAGIC, PL_REPORT_MAGIC_SIZE) != 0)
        return false;
    struct pl_cursor cursor =
        pl_cursor_at((struct pl_bytes){header, sizeof header}, PL_REPORT_MAGIC_SIZE);
    *version = pl_cursor_u32(&cursor);
    return true;
}

bool pl_is_report(const char *path)
{
    PL_AUTO_CLOSE int fd = -1;
    uint32_t version;
    return pl_succeeded(pl_file_open(path, &fd)) && read_version(fd, &version);
}

static struct pl_error *check_version(const struct pl_reader *reader)
{
    uint32_t version;
    if (!read_version(reader->fd, &version))
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "%s is not a Pathline report", reader->path),
            "make one from a capture with `pathline analyze`");
    if (version > PL_REPORT_VERSION)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED,
                            "%s has report format %u, and this Pathline reads up to %d",
                            reader->path, version, PL_REPORT_VERSION),
            "upgrade Pathline, or analyse the capture again with this one");
    return NULL;
}

/* A block that is cut short is no damage: the analysis may still be writing it. */
static struct pl_error *list_blocks(struct loader *loader)
{
    uint64_t file_size = loader->file_size = pl_file_info(loader->reader->fd).size;
    for (uint64_t offset = PL_REPORT_HEADER_SIZE; offset + PL_BLOCK_HEADER_SIZE <= file_size;) {
        struct pl_bytes header;
        PL_TRY(look_at(loader, offset, PL_BLOCK_HEADER_SIZE, &header));
        struct pl_block block;
        if (!pl_block_decode(header.data, &block)) {
            loader->damage_offset = offset;
            break;
        }
        uint64_t room = file_size - offset - header.size;
        if (block.head_size > room || block.body_size > room - block.head_size)
            break;
        PL_TRY_ALLOC(pl_vector_push(&loader->blocks, (struct placed_block){block, offset}));
        offset += header.size + block.head_size + block.body_size;
    }
    return NULL;
}

static struct pl_error *load_segment(struct pl_reader *reader, const struct placed_block *placed,
                                     struct pl_cursor *head)
{
    struct pl_segment segment = {.kind = pl_cursor_u32(head)};
    segment.stream = pl_cursor_u32(head);
    segment.rows = pl_cursor_u32(head);
    segment.first_ns = pl_cursor_u64(head);
    segment.last_ns = pl_cursor_u64(head);
    uint64_t body_offset = placed->offset + PL_BLOCK_HEADER_SIZE + placed->block.head_size;
    uint64_t size = 0;
    for (size_t i = 0; i < PL_SEGMENT_COLUMN_COUNT && pl_cursor_left(head); i++) {
        struct pl_segment_column *column = &segment.columns[i];
        column->width = pl_cursor_u8(head);
        column->base = pl_cursor_u64(head);
        column->checksum = pl_cursor_u32(head);
        column->file_offset = body_offset + size;
        size += (uint64_t)column->width * segment.rows;
        if (column->width > sizeof(uint64_t))
            pl_cursor_fail(head);
    }
    if (!segment.rows || segment.rows > PL_SEGMENT_MAX_ROWS || size > placed->block.body_size)
        pl_cursor_fail(head);
    if (segment.kind < PL_STREAM_KIND_COUNT)
        PL_TRY_ALLOC(pl_vector_push(&reader->segments, segment));
    return NULL;
}

static struct pl_error *load_attachment(struct pl_reader *reader, const struct placed_block *placed,
                                        struct pl_cursor *head)
{
    uint32_t kind = pl_cursor_u32(head);
    uint32_t key = pl_cursor_u32(head);
    struct pl_attachment attachment = {
        .file_offset = placed->offset + PL_BLOCK_HEADER_SIZE + placed->block.head_size,
        .stored_size = placed->block.body_size,
        .size = pl_cursor_u32(head),
    };
    attachment.checksum = pl_cursor_u32(head);
    if (attachment.size > PL_ATTACHMENT_MAX_SIZE)
        pl_cursor_fail(head);
    PL_TRY_ALLOC(pl_map_put(&reader->attachments_by_key, pl_pair(kind, key),
                            (uint32_t)reader->attachments.count) &&
                 pl_vector_push(&reader->attachments, attachment));
    return NULL;
}

static struct pl_error *is_needed(const struct loader *loader, const struct placed_block *placed,
                                  bool *needed)
{
    *needed = loader->extent != PL_READ_INFO || placed->block.kind == PL_BLOCK_COMMIT;
    uint32_t table;
    if (!*needed && placed->block.kind == PL_BLOCK_TABLE &&
        placed->block.head_size >= sizeof table) {
        PL_TRY(pl_file_read_at(loader->reader->fd, loader->reader->path,
                               placed->offset + PL_BLOCK_HEADER_SIZE, &table, sizeof table));
        *needed = table == PL_MODEL_INFO;
    }
    return NULL;
}

static struct pl_error *load_block(struct loader *loader, const struct placed_block *placed,
                                   bool *is_sound)
{
    struct pl_reader *reader = loader->reader;
    bool needed;
    PL_TRY(is_needed(loader, placed, &needed));
    if (!needed)
        return NULL;
    struct pl_bytes bytes;
    PL_TRY(look_at(loader, placed->offset + PL_BLOCK_HEADER_SIZE, placed->block.head_size, &bytes));
    struct pl_cursor head = pl_cursor_of(bytes);
    if (pl_report_checksum(bytes) != placed->block.head_checksum) {
        pl_cursor_fail(&head);
    } else if (placed->block.kind == PL_BLOCK_TABLE) {
        PL_TRY(pl_model_decode(&reader->model, &head, loader->extent == PL_READ_ALL));
    } else if (placed->block.kind == PL_BLOCK_SEGMENT) {
        PL_TRY(load_segment(reader, placed, &head));
    } else if (placed->block.kind == PL_BLOCK_ATTACHMENT) {
        PL_TRY(load_attachment(reader, placed, &head));
    } else if (placed->block.kind == PL_BLOCK_COMMIT) {
        uint32_t stage = pl_cursor_u32(&head);
        reader->stage = PL_MIN(stage, PL_STAGE_COMPLETE);
    }
    *is_sound = !head.failed;
    return NULL;
}

static void forget_contents(struct pl_reader *reader)
{
    pl_model_deinit(&reader->model);
    pl_model_init(&reader->model);
    pl_vector_deinit(&reader->segments);
    pl_vector_deinit(&reader->attachments);
    pl_map_deinit(&reader->attachments_by_key);
}

/* Loads up to the last commit. If a block on the way is damaged, settles for the commit before. */
static struct pl_error *load_committed(struct loader *loader)
{
    for (;;) {
        while (loader->blocks.count &&
               pl_vector_last(&loader->blocks)->block.kind != PL_BLOCK_COMMIT)
            loader->blocks.count--;
        if (!loader->blocks.count && loader->damage_offset)
            return pl_error_damaged(loader->reader->path, loader->damage_offset,
                                    "a checksum is wrong");
        if (!loader->blocks.count)
            return pl_error_advise(pl_error_create(PL_ERROR_FORMAT,
                                                   "%s is unfinished or was cut short",
                                                   loader->reader->path),
                                   "wait for its analysis, or analyse the capture again");
        bool is_sound = true;
        size_t index = 0;
        for (; index < loader->blocks.count && is_sound; index++)
            PL_TRY(load_block(loader, &loader->blocks.items[index], &is_sound));
        if (is_sound)
            return NULL;
        loader->blocks.count = index - 1;
        loader->damage_offset = loader->blocks.items[index - 1].offset;
        forget_contents(loader->reader);
    }
}

static bool segments_are_consistent(const struct pl_reader *reader)
{
    const struct pl_model *model = &reader->model;
    const size_t stream_counts[PL_STREAM_KIND_COUNT] = {
        [PL_STREAM_SAMPLES] = model->sources.count,
        [PL_STREAM_SWITCHES] = 1,
        [PL_STREAM_LOSSES] = model->sources.count,
        [PL_STREAM_COUNTER] = model->counters.count,
        [PL_STREAM_WAKEUPS] = 1,
        [PL_STREAM_THROTTLES] = model->sources.count,
    };
    for (size_t i = 0; i < reader->segments.count; i++) {
        const struct pl_segment *segment = &reader->segments.items[i];
        if (segment->stream >= stream_counts[segment->kind] ||
            segment->first_ns > segment->last_ns || segment->first_ns < model->info.start_ns ||
            segment->last_ns > model->info.end_ns)
            return false;
    }
    return true;
}

static struct pl_error *warn_if_partial(const struct loader *loader)
{
    struct pl_reader *reader = loader->reader;
    if (!loader->damage_offset)
        return NULL;
    struct pl_report_warning warning = {
        .kind = "damaged",
        .text = pl_arena_format(&reader->model.arena,
                                "the report is damaged at byte %" PRIu64
                                ", and what follows is left out",
                                loader->damage_offset),
        .remedy = "analyse the capture again",
    };
    PL_TRY_ALLOC(warning.text && pl_vector_push(&reader->model.warnings, warning));
    return NULL;
}

struct pl_error *pl_reader_open(const char *path, enum pl_reader_extent extent,
                                struct pl_reader **result)
{
    PL_CLEANUP(loader_deinit) struct loader loader = {.extent = extent};
    struct pl_reader *reader = loader.reader = calloc(1, sizeof *reader);
    PL_TRY_ALLOC(reader);
    reader->fd = -1;
    pl_model_init(&reader->model);
    reader->path = strdup(path);
    PL_TRY_ALLOC(reader->path);
    PL_TRY(pl_file_open(path, &reader->fd));
    PL_TRY(check_version(reader));
    PL_TRY(list_blocks(&loader));
    PL_TRY(load_committed(&loader));
    if (!pl_model_is_consistent(&reader->model) || !segments_are_consistent(reader))
        return pl_error_damaged(path, PL_REPORT_HEADER_SIZE, "its tables contradict each other");
    PL_TRY(pl_reader_check_limits(reader, loader.file_size));
    PL_TRY_ALLOC(pl_model_name_unresolved(&reader->model));
    PL_TRY(warn_if_partial(&loader));
    *result = PL_TAKE(loader.reader);
    return NULL;
}

void pl_reader_close(struct pl_reader *reader)
{
    if (!reader)
        return;
    forget_contents(reader);
    pl_file_close(&reader->fd);
    free(reader->path);
    free(reader);
}
