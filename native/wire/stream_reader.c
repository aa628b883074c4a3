/* Walks the stream of a .plc. */
#include <errno.h>
#include <inttypes.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "wire/store.h"

enum {
    SEARCH_STEP = 16 << 10,
    MAGIC_SIZE = sizeof PL_CHUNK_MAGIC - 1,
    /* Bytes that only look like a header are rare, unless a file was made to waste time. */
    MOST_FALSE_START_BYTES = 16 * PL_CHUNK_MAX_SIZE,
};

static struct pl_error *open_stream(struct pl_stream_reader *reader, const char *capture)
{
    *reader = (struct pl_stream_reader){pl_format("%s/" PL_STREAM_NAME, capture), .fd = -1};
    PL_TRY_ALLOC(reader->path);
    PL_TRY(pl_file_open(reader->path, &reader->fd));
    reader->size = pl_file_info(reader->fd).size;
    return NULL;
}

struct pl_error *pl_stream_reader_open(struct pl_stream_reader *reader, const char *capture)
{
    PL_TRY(open_stream(reader, capture));
    struct pl_chunk chunk;
    struct pl_hello hello;
    if (pl_stream_reader_peek(reader, &chunk) != PL_CHUNK_WHOLE || chunk.kind != PL_CHUNK_HELLO ||
        pl_stream_reader_load(reader, &chunk) != PL_CHUNK_WHOLE ||
        !pl_payload_decode(PL_CHUNK_HELLO, chunk.payload, &hello))
        return reader->bytes.failed
                   ? pl_error_no_memory()
                   : pl_error_damaged(reader->path, 0, "it does not start as a capture does");
    if (hello.version > PL_CAPTURE_VERSION)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED,
                            "%s has capture format %" PRIu64 ", from %s; this build reads up to %d",
                            capture, hello.version, hello.software, PL_CAPTURE_VERSION),
            "install a newer Pathline");
    return NULL;
}

void pl_stream_reader_deinit(struct pl_stream_reader *reader)
{
    if (reader->path)
        pl_file_close(&reader->fd);
    free(reader->path);
    pl_buffer_deinit(&reader->bytes);
    *reader = (struct pl_stream_reader){0};
}

bool pl_stream_reader_refresh(struct pl_stream_reader *reader)
{
    /* The lock first: once it is gone, the size is final. */
    bool is_locked = flock(reader->fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    reader->size = pl_file_info(reader->fd).size;
    return is_locked;
}

static bool read_next(struct pl_stream_reader *reader, void *data, size_t size)
{
    return pl_succeeded(pl_file_read_at(reader->fd, reader->path, reader->offset, data, size));
}

enum pl_chunk_state pl_stream_reader_peek(struct pl_stream_reader *reader, struct pl_chunk *chunk)
{
    uint8_t header[PL_CHUNK_HEADER_SIZE];
    if (reader->offset + sizeof header > reader->size || !read_next(reader, header, sizeof header))
        return PL_CHUNK_PARTIAL;
    enum pl_chunk_state state =
        pl_chunk_parse_header((struct pl_bytes){header, sizeof header}, chunk);
    return state == PL_CHUNK_WHOLE && reader->offset + chunk->size > reader->size ? PL_CHUNK_PARTIAL
                                                                                  : state;
}

enum pl_chunk_state pl_stream_reader_load(struct pl_stream_reader *reader, struct pl_chunk *chunk)
{
    reader->bytes.size = 0;
    uint8_t *place = pl_buffer_extend(&reader->bytes, chunk->size);
    if (!place || !read_next(reader, place, chunk->size))
        return PL_CHUNK_PARTIAL;
    enum pl_chunk_state state = pl_chunk_parse(pl_buffer_bytes(&reader->bytes), chunk);
    if (state == PL_CHUNK_WHOLE)
        reader->offset += chunk->size;
    return state;
}

static bool is_at_sound_chunk(struct pl_stream_reader *reader)
{
    struct pl_chunk chunk;
    uint64_t offset = reader->offset;
    size_t size = SEARCH_STEP;
    if (pl_stream_reader_peek(reader, &chunk) == PL_CHUNK_WHOLE) {
        size += chunk.size;
        if (pl_stream_reader_load(reader, &chunk) == PL_CHUNK_WHOLE) {
            reader->offset = offset;
            return true;
        }
    }
    reader->false_start_bytes += size;
    return false;
}

bool pl_stream_reader_resume(struct pl_stream_reader *reader)
{
    uint8_t window[SEARCH_STEP];
    reader->offset++;
    while (reader->offset + PL_CHUNK_HEADER_SIZE <= reader->size && !reader->bytes.failed &&
           reader->false_start_bytes < MOST_FALSE_START_BYTES) {
        size_t size = (size_t)PL_MIN(reader->size - reader->offset, sizeof window);
        if (!read_next(reader, window, size))
            return false;
        const uint8_t *magic = memmem(window, size, PL_CHUNK_MAGIC, MAGIC_SIZE);
        reader->offset += magic ? (size_t)(magic - window) : size - MAGIC_SIZE;
        if (magic && is_at_sound_chunk(reader))
            return true;
        reader->offset++;
    }
    return false;
}

bool pl_is_capture(const char *path)
{
    PL_CLEANUP(pl_stream_reader_deinit) struct pl_stream_reader reader = {0};
    struct pl_chunk chunk;
    return pl_succeeded(open_stream(&reader, path)) &&
           pl_stream_reader_peek(&reader, &chunk) == PL_CHUNK_WHOLE;
}

struct pl_error *pl_capture_explain_remains(const char *path)
{
    PL_AUTO_FREE char *files = pl_format("%s/" PL_FILES_NAME, path);
    PL_AUTO_FREE char *stream = pl_format("%s/" PL_STREAM_NAME, path);
    PL_TRY_ALLOC(files && stream);
    bool has_files = pl_path_info(files).kind == PL_FILE_FOLDER;
    bool has_stream = pl_path_info(stream).kind == PL_FILE_REGULAR;
    if (has_files && !has_stream && (pl_ends_with(path, ".plc") || pl_ends_with(path, ".plc/")))
        return pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "the capture is damaged: %s is missing", stream),
            "copy the whole folder again from where it was made");
    if (!has_files || !has_stream)
        return NULL;
    PL_CLEANUP(pl_stream_reader_deinit) struct pl_stream_reader reader = {0};
    return pl_stream_reader_open(&reader, path);
}

struct pl_capture_summary pl_capture_summarize(const char *path)
{
    struct pl_capture_summary summary = {.state = PL_CAPTURE_DAMAGED};
    PL_CLEANUP(pl_stream_reader_deinit) struct pl_stream_reader reader = {0};
    if (!pl_succeeded(pl_stream_reader_open(&reader, path)))
        return summary;
    summary.written_wall_ns = pl_file_info(reader.fd).modified_ns;
    struct pl_chunk chunk;
    enum pl_chunk_state state;
    while ((state = pl_stream_reader_peek(&reader, &chunk)) == PL_CHUNK_WHOLE) {
        bool is_end = chunk.kind == PL_CHUNK_END;
        if (!is_end && chunk.kind != PL_CHUNK_STARTED) {
            reader.offset += chunk.size;
            continue;
        }
        void *message = is_end ? (void *)&summary.end : &summary.started;
        if (pl_stream_reader_load(&reader, &chunk) != PL_CHUNK_WHOLE ||
            !pl_payload_decode(chunk.kind, chunk.payload, message))
            return summary;
        if (is_end) {
            summary.state = PL_CAPTURE_COMPLETE;
            return summary;
        }
    }
    if (state != PL_CHUNK_DAMAGED)
        summary.state =
            pl_stream_reader_refresh(&reader) ? PL_CAPTURE_RECORDING : PL_CAPTURE_INCOMPLETE;
    return summary;
}
