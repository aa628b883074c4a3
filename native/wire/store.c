/* Writes a .plc folder. */
#include "wire/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"

enum {
    PRIVATE_FOLDER = 0700,
    LONGEST_COPY_NAME = 128,
    CHECKSUM_STEP = 128 << 10,
};

static const uint64_t HAS_CHECKSUM = UINT64_C(1) << 32;

struct pl_store {
    char *path;
    char *stream_path;
    char *draft_path; /* of the file whose pieces are arriving */
    int stream_fd;
    int draft_fd;
    uint64_t size;
    uint64_t draft_size;
    uint32_t draft_crc;
    bool skips_draft;
    struct pl_error *setback;
    char last_copy[LONGEST_COPY_NAME + 1]; /* the whole file that `draft_crc` is of */
};

static bool is_plain_name(const char *copy)
{
    size_t length = strspn(copy, "abcdefghijklmnopqrstuvwxyz0123456789-.");
    return length && length <= LONGEST_COPY_NAME && !copy[length] && *copy != '.';
}

static uint32_t update_crc(uint32_t crc, const void *data, size_t size)
{
    return size ? (uint32_t)crc32_z(crc, data, size) : crc;
}

static struct pl_error *write_chunk(struct pl_store *store, struct pl_bytes chunk)
{
    struct pl_error *error =
        pl_file_write(store->stream_fd, store->stream_path, chunk.data, chunk.size);
    if (!error)
        store->size += chunk.size;
    else if (ftruncate(store->stream_fd, (off_t)store->size) == 0)
        lseek(store->stream_fd, 0, SEEK_END);
    return error;
}

static void append_warning(struct pl_store *store, const struct pl_error *error)
{
    struct pl_notice notice = {.text = pl_error_message(error), .remedy = pl_error_remedy(error)};
    PL_AUTO_BUFFER struct pl_buffer chunk = {0};
    pl_payload_put(PL_CHUNK_WARNING, &notice, &chunk);
    if (!chunk.failed)
        pl_error_destroy(write_chunk(store, pl_buffer_bytes(&chunk)));
}

/* Takes `cause`. */
static void give_up_draft(struct pl_store *store, struct pl_error *cause)
{
    store->skips_draft = true;
    pl_file_close(&store->draft_fd);
    pl_file_remove(store->draft_path);
    pl_error_destroy(store->setback);
    store->setback = pl_error_advise(
        pl_error_create(pl_error_code(cause), "%s; the capture goes without a copy of a file",
                        pl_error_message(cause)),
        "give the analysis what it lacks, with --image or --kallsyms");
    pl_error_destroy(cause);
    append_warning(store, store->setback);
}

/* A file that is arriving gives way, since it can be had again and samples cannot. */
static struct pl_error *append(struct pl_store *store, struct pl_bytes chunk)
{
    struct pl_error *error = write_chunk(store, chunk);
    if (!error || store->draft_fd < 0)
        return error;
    give_up_draft(store, error);
    return write_chunk(store, chunk);
}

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
    return append(store, pl_buffer_bytes(&chunk));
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
    pl_error_destroy(store->setback);
    free(store->path);
    free(store->stream_path);
    free(store->draft_path);
    free(store);
}

void pl_store_discard(struct pl_store *store)
{
    pl_folder_remove(store->path);
}

/* The agent cannot tell the checksum, since it never reads a file that the host has. */
static struct pl_error *append_file_note(struct pl_store *store, const struct pl_chunk *chunk,
                                         const char *copy)
{
    struct pl_file_note addition = {.checksum = HAS_CHECKSUM | store->draft_crc};
    if (!pl_equals(copy, store->last_copy)) {
        PL_AUTO_FREE char *path = pl_capture_file_path(store->path, copy);
        if (!path || !pl_succeeded(pl_copy_checksum(path, NULL, &addition.checksum)))
            return append(store, chunk->whole);
    }
    PL_AUTO_BUFFER struct pl_buffer longer = {0};
    size_t start = pl_chunk_begin(&longer);
    pl_buffer_put(&longer, chunk->payload.data, chunk->payload.size);
    pl_payload_encode(PL_CHUNK_FILE, &addition, &longer);
    pl_chunk_end(&longer, start, PL_CHUNK_FILE);
    return append(store, longer.failed ? chunk->whole : pl_buffer_bytes(&longer));
}

struct pl_error *pl_store_append(struct pl_store *store, struct pl_bytes chunk)
{
    struct pl_chunk parsed;
    struct pl_file_note note;
    if (pl_chunk_parse_header(chunk, &parsed) == PL_CHUNK_WHOLE && parsed.kind == PL_CHUNK_FILE &&
        parsed.packing == PL_PACKING_NONE && pl_chunk_parse(chunk, &parsed) == PL_CHUNK_WHOLE &&
        pl_payload_decode(PL_CHUNK_FILE, parsed.payload, &note) && *note.copy)
        return append_file_note(store, &parsed, note.copy);
    return append(store, chunk);
}

struct pl_error *pl_store_keep(struct pl_store *store, struct pl_error *error)
{
    append_warning(store, error);
    struct pl_error *explained = pl_error_advise(
        pl_error_create(pl_error_code(error), "%s; what was recorded is kept in %s, as incomplete",
                        pl_error_message(error), store->path),
        "%s", pl_error_remedy(error));
    pl_error_destroy(error);
    return explained;
}

static struct pl_error *write_piece(struct pl_store *store, const struct pl_piece *piece,
                                    const char *path)
{
    if (piece->offset == 0)
        PL_TRY(pl_file_create(store->draft_path, true, &store->draft_fd));
    PL_TRY(pl_file_write(store->draft_fd, path, piece->data.data, piece->data.size));
    store->draft_size += piece->data.size;
    store->draft_crc = update_crc(store->draft_crc, piece->data.data, piece->data.size);
    if (!piece->is_last)
        return NULL;
    struct timespec modified = {(time_t)(piece->modified_ns / PL_NS_PER_SECOND),
                                (long)(piece->modified_ns % PL_NS_PER_SECOND)};
    if (piece->modified_ns)
        futimens(store->draft_fd, (struct timespec[]){modified, modified});
    PL_TRY(pl_file_finish(&store->draft_fd, path));
    PL_TRY(pl_file_rename(store->draft_path, path));
    memcpy(store->last_copy, piece->copy, strlen(piece->copy) + 1);
    return NULL;
}

struct pl_error *pl_store_add_piece(struct pl_store *store, const struct pl_piece *piece)
{
    if (piece->offset == 0) {
        pl_file_close(&store->draft_fd);
        store->draft_size = store->draft_crc = 0;
        store->skips_draft = false;
        *store->last_copy = '\0';
    }
    if (store->skips_draft)
        return NULL;
    if (!is_plain_name(piece->copy) || (piece->offset && store->draft_fd < 0) ||
        piece->offset != store->draft_size)
        return pl_error_create(PL_ERROR_TARGET, "the agent sent a piece of a file out of place");
    PL_AUTO_FREE char *path = pl_capture_file_path(store->path, piece->copy);
    PL_TRY_ALLOC(path);
    struct pl_error *error = write_piece(store, piece, path);
    if (error)
        give_up_draft(store, error);
    return NULL;
}

struct pl_error *pl_store_take_setback(struct pl_store *store)
{
    return PL_TAKE(store->setback);
}

static struct pl_error *sync_entry(void *unused, const char *path, const struct pl_file_info *info)
{
    (void)unused;
    (void)info;
    PL_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return fd < 0 ? NULL : pl_file_sync(fd, path);
}

struct pl_error *pl_store_sync(struct pl_store *store)
{
    PL_TRY(pl_folder_walk(store->path, 1, sync_entry, NULL));
    return sync_entry(NULL, store->path, NULL);
}

uint64_t pl_store_size(const struct pl_store *store)
{
    return store->size;
}

char *pl_capture_file_path(const char *capture, const char *copy)
{
    return is_plain_name(copy) ? pl_format("%s/" PL_FILES_NAME "/%s", capture, copy) : NULL;
}

struct pl_error *pl_copy_checksum(const char *path, pl_crc_function *update, uint64_t *checksum)
{
    PL_AUTO_CLOSE int fd = -1;
    PL_TRY(pl_file_open(path, &fd));
    PL_AUTO_FREE uint8_t *piece = malloc(CHECKSUM_STEP);
    PL_TRY_ALLOC(piece);
    uint64_t size = pl_file_info(fd).size;
    uint32_t crc = 0;
    for (uint64_t offset = 0; offset < size; offset += CHECKSUM_STEP) {
        size_t step = (size_t)PL_MIN(size - offset, (uint64_t)CHECKSUM_STEP);
        PL_TRY(pl_file_read_at(fd, path, offset, piece, step));
        crc = (update ? update : update_crc)(crc, piece, step);
    }
    *checksum = HAS_CHECKSUM | crc;
    return NULL;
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
