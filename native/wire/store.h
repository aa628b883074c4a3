/* The .plc folder, as the host writes it, or the agent when it records alone. */
#ifndef PL_WIRE_STORE_H
#define PL_WIRE_STORE_H

#include "wire/payload.h"

#define PL_STREAM_NAME "stream"
#define PL_FILES_NAME "files"

struct pl_store;

/* Creates the folder, which must not exist, and writes the stream's first chunk. */
struct pl_error *pl_store_create(const char *path, struct pl_store **store);
/* Keeps what was written. Accepts null. */
void pl_store_destroy(struct pl_store *store);
/* Removes the folder. The store must still be destroyed. */
void pl_store_discard(struct pl_store *store);

/* After a failure the stream still ends with a whole chunk. */
struct pl_error *pl_store_append(struct pl_store *store, struct pl_bytes chunk);
/* Notes in the stream why it ends early. Takes `error`, and gives one that says what is kept. */
struct pl_error *pl_store_keep(struct pl_store *store, struct pl_error *error);
/* A file gets its name only with its last piece. One that cannot be written is left out, so that
 * the room goes to samples, and the stream gets a warning. */
struct pl_error *pl_store_add_piece(struct pl_store *store, const struct pl_piece *piece);
/* That warning, once; otherwise null. */
struct pl_error *pl_store_take_setback(struct pl_store *store);
/* Waits until the disk has the whole capture. */
struct pl_error *pl_store_sync(struct pl_store *store);
/* The size of the stream. */
uint64_t pl_store_size(const struct pl_store *store);

/* Where a capture keeps a file; allocated. Null if `copy` is not a plain name. */
char *pl_capture_file_path(const char *capture, const char *copy);

typedef uint32_t pl_crc_function(uint32_t crc, const void *data, size_t size);
/* The CRC-32 of a file plus 2^32, so never 0. `update` may be a quicker one than zlib's, or null.
 */
struct pl_error *pl_copy_checksum(const char *path, pl_crc_function *update, uint64_t *checksum);

/* Walks the chunks of a stream on disk, with positioned reads. */
struct pl_stream_reader {
    char *path;
    int fd;
    uint64_t size;
    uint64_t offset;            /* of the next chunk */
    struct pl_buffer bytes;     /* has failed if memory ran out */
    uint64_t false_start_bytes; /* read in vain while searching for a sound chunk */
};

/* Leaves the reader after the first chunk. Refuses a newer version. Deinit even after a failure. */
struct pl_error *pl_stream_reader_open(struct pl_stream_reader *reader, const char *capture);
void pl_stream_reader_deinit(struct pl_stream_reader *reader);
/* Learns the stream's present size. Returns whether its writer may still add to it. */
bool pl_stream_reader_refresh(struct pl_stream_reader *reader);
/* Looks at the header of the next chunk. To skip the chunk, add its size to `offset`. */
enum pl_chunk_state pl_stream_reader_peek(struct pl_stream_reader *reader, struct pl_chunk *chunk);
/* After a peek: loads that chunk, which stays valid until the next call, and steps over it. */
enum pl_chunk_state pl_stream_reader_load(struct pl_stream_reader *reader, struct pl_chunk *chunk);

/* Moves past damage at `offset`, to the next chunk whose checksum holds. False if there is none. */
bool pl_stream_reader_resume(struct pl_stream_reader *reader);

/* Whether `path` is a folder whose stream starts with a chunk. */
bool pl_is_capture(const char *path);
/* For what is no capture: says what is wrong with it if it was one, and otherwise gives null. */
struct pl_error *pl_capture_explain_remains(const char *path);

enum pl_capture_state {
    PL_CAPTURE_DAMAGED,
    PL_CAPTURE_RECORDING,
    PL_CAPTURE_INCOMPLETE,
    PL_CAPTURE_COMPLETE,
};

struct pl_capture_summary {
    enum pl_capture_state state;
    struct pl_started started;
    struct pl_status end; /* zeros unless it is complete */
    uint64_t written_wall_ns;
};

/* Reads only the headers of most chunks, so it does not notice every damage. */
struct pl_capture_summary pl_capture_summarize(const char *path);
/* The first capture-N.plc that the current folder lacks; allocated. */
char *pl_capture_unused_name(void);

#endif
