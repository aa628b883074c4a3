/* Writes a .plc folder, and walks its stream. */
#include "wire/store.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

enum {
    PRIVATE_FOLDER = 0700,
    LONGEST_COPY_NAME = 128,
};

struct pl_store {
    char *path;
    char *stream_path;
    char *draft_path; /* of the file whose pieces are arriving */
    int stream_fd;
    int draft_fd;
    uint64_t size;
    uint64_t draft_size;
};

static struct pl_error *fill_folder(struct pl_store *store)
{
    PL_AUTO_FREE char *files = pl_format("%s/" PL_FILES_NAME, store->path);
    store->stream_path = pl_format("%s/" PL_STREAM_NAME, store->path);
    store->draft_path = pl_format("%s/draft", store->path);
    PL_TRY_ALLOC(files && store->stream_path && store->draft_path);
    PL_TRY(pl_folder_create(files));
    PL_TRY(pl_file_create(store->stream_path, false, &store->stream_fd));
    flock(store->stream_fd, LOCK_EX);
    PL_AUTO_BUFFER struct pl_buffer chunk = {0};
    pl_payload_put(PL_CHUNK_HELLO, &(struct pl_hello){PL_CAPTURE_VERSION, "pathline " PL_VERSION},
                   &chunk);
    PL_TRY_ALLOC(!chunk.failed);
    return pl_store_append(store, pl_buffer_bytes(&chunk));
}

struct pl_error *pl_store_create(const char *path, struct pl_store **store)
{
    PL_AUTO_FREE char *copy = strdup(path);
    PL_AUTO_FREE struct pl_store *created = malloc(sizeof *created);
    PL_TRY_ALLOC(copy && created);
    if (mkdir(path, PRIVATE_FOLDER) != 0)
        return pl_error_from_errno(errno, "cannot create the capture %s", path);
    *created = (struct pl_store){.path = PL_TAKE(copy), .stream_fd = -1, .draft_fd = -1};
    struct pl_error *error = fill_folder(created);
    if (error) {
        pl_store_discard(created);
        pl_store_destroy(PL_TAKE(created));
        return error;
    }
    *store = PL_TAKE(created);
    return NULL;
}

void pl_store_destroy(struct pl_store *store)
{
    if (!store)
        return;
    if (store->draft_fd >= 0)
        pl_file_remove(store->draft_path);
    pl_file_close(&store->draft_fd);
    pl_file_close(&store->stream_fd);
    free(store->path);
    free(store->stream_path);
    free(store->draft_path);
    free(store);
}

void pl_store_discard(struct pl_store *store)
{
    pl_folder_remove(store->path);
}

struct pl_error *pl_store_append(struct pl_store *store, struct pl_bytes chunk)
{
    store->size += chunk.size;
    return pl_file_write(store->stream_fd, store->stream_path, chunk.data, chunk.size);
}

void pl_store_warn(struct pl_store *store, const char *text, const char *remedy)
{
    PL_AUTO_BUFFER struct pl_buffer chunk = {0};
    pl_payload_put(PL_CHUNK_WARNING, &(struct pl_notice){.text = text, .remedy = remedy}, &chunk);
    if (!chunk.failed)
        pl_error_destroy(pl_store_append(store, pl_buffer_bytes(&chunk)));
}

struct pl_error *pl_store_add_piece(struct pl_store *store, const struct pl_piece *piece)
{
    if (piece->offset == 0) {
        pl_file_close(&store->draft_fd);
        PL_TRY(pl_file_create(store->draft_path, true, &store->draft_fd));
        store->draft_size = 0;
    }
    PL_AUTO_FREE char *path = pl_capture_file_path(store->path, piece->copy);
    if (!path || store->draft_fd < 0 || piece->offset != store->draft_size)
        return pl_error_create(PL_ERROR_TARGET, "the agent sent a piece of a file out of place");
    PL_TRY(pl_file_write(store->draft_fd, path, piece->data.data, piece->data.size));
    store->draft_size += piece->data.size;
    if (!piece->is_last)
        return NULL;
    struct timespec modified = {(time_t)(piece->modified_ns / PL_NS_PER_SECOND),
                                (long)(piece->modified_ns % PL_NS_PER_SECOND)};
    if (piece->modified_ns)
        futimens(store->draft_fd, (struct timespec[]){modified, modified});
    pl_file_close(&store->draft_fd);
    return pl_file_rename(store->draft_path, path);
}

uint64_t pl_store_size(const struct pl_store *store)
{
    return store->size;
}

char *pl_capture_file_path(const char *capture, const char *copy)
{
    size_t length = strspn(copy, "abcdefghijklmnopqrstuvwxyz0123456789-.");
    if (!length || length > LONGEST_COPY_NAME || copy[length] || *copy == '.')
        return NULL;
    return pl_format("%s/" PL_FILES_NAME "/%s", capture, copy);
}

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
        return pl_error_damaged(reader->path, 0, "it does not start as a capture does");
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

bool pl_is_capture(const char *path)
{
    PL_CLEANUP(pl_stream_reader_deinit) struct pl_stream_reader reader = {0};
    struct pl_chunk chunk;
    return pl_succeeded(open_stream(&reader, path)) &&
           pl_stream_reader_peek(&reader, &chunk) == PL_CHUNK_WHOLE;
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

char *pl_capture_unused_name(void)
{
    for (unsigned number = 1;; number++) {
        char *name = pl_format("capture-%u.plc", number);
        if (!name || pl_path_info(name).kind == PL_FILE_ABSENT)
            return name;
        free(name);
    }
}
