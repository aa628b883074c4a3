/* Chunks: the framing of a capture's stream, and of all that host and agent say to each other.
 * docs/capture-format.md is the specification. */
#ifndef PL_WIRE_CHUNK_H
#define PL_WIRE_CHUNK_H

#include "base/buffer.h"
#include "base/error.h"

#define PL_CHUNK_MAGIC "PLCK"

enum {
    /* Changes only when an older reader would misread. New kinds and fields do not change it. */
    PL_CAPTURE_VERSION = 1,
    PL_CHUNK_HEADER_SIZE = 20,
    PL_CHUNK_MAX_SIZE = 16 << 20, /* of a payload, packed or not */
};

/* The numbers are stored in captures. Readers skip kinds that they do not know. */
enum pl_chunk_kind {
    PL_CHUNK_HELLO = 1,
    PL_CHUNK_SETTINGS = 2,
    PL_CHUNK_TARGET = 3,
    PL_CHUNK_EVENT = 4,
    PL_CHUNK_COUNTER = 5,
    PL_CHUNK_STARTED = 6,
    PL_CHUNK_RECORDS = 7,
    PL_CHUNK_FILE = 8,
    PL_CHUNK_MODULE = 9,
    PL_CHUNK_WARNING = 10,
    PL_CHUNK_END = 11,

    /* From here on, kinds belong to the conversation and are not stored. */
    PL_CHUNK_FIRST_TRANSIENT = 256,
    PL_CHUNK_REQUEST = 256,
    PL_CHUNK_STOP = 257,
    PL_CHUNK_PING = 258,
    PL_CHUNK_STATUS = 259,
    PL_CHUNK_OUTPUT = 260,
    PL_CHUNK_OFFER = 261,
    PL_CHUNK_ANSWER = 262,
    PL_CHUNK_PIECE = 263,
    PL_CHUNK_ERROR = 264,
    PL_CHUNK_FINDING = 265,
};

enum pl_chunk_packing {
    PL_PACKING_NONE = 0,
    PL_PACKING_ZSTD = 1,           /* starts a frame */
    PL_PACKING_ZSTD_CONTINUED = 2, /* goes on with the frame of the last chunk of this kind */
    PL_PACKING_FILTERED = 0x100,   /* added to those two: see filter.h */
};

struct pl_chunk {
    uint16_t kind;    /* enum pl_chunk_kind */
    uint16_t packing; /* enum pl_chunk_packing */
    uint32_t unpacked_size;
    uint32_t size; /* with the header */
    struct pl_bytes whole;
    struct pl_bytes payload;
};

enum pl_chunk_state {
    PL_CHUNK_WHOLE,
    PL_CHUNK_PARTIAL, /* more bytes are needed */
    PL_CHUNK_DAMAGED,
};

/* Reads only the header, and leaves `whole` and `payload` empty. */
enum pl_chunk_state pl_chunk_parse_header(struct pl_bytes bytes, struct pl_chunk *chunk);
/* Reads the chunk that `bytes` start with, and verifies its checksum. */
enum pl_chunk_state pl_chunk_parse(struct pl_bytes bytes, struct pl_chunk *chunk);

/* To append a chunk: begin, append the payload, and end with what begin returned. */
size_t pl_chunk_begin(struct pl_buffer *chunks);
void pl_chunk_end(struct pl_buffer *chunks, size_t start, enum pl_chunk_kind kind);

/* Compresses chunks of one kind, each with the help of those before. Zeroed, it is ready. */
struct pl_packer {
    struct ZSTD_CCtx_s *context;
    size_t frame_size;
    bool is_thorough; /* for little data, where bytes matter more than time; set before use */
    bool is_filtered; /* its payloads have been through pl_filter_apply */
};

void pl_packer_deinit(struct pl_packer *packer);
void pl_packer_put(struct pl_packer *packer, enum pl_chunk_kind kind, struct pl_bytes payload,
                   struct pl_buffer *chunks);
/* Appends `bytes` as one whole zstd frame, without a chunk around it. Not for a packer of chunks.
 */
void pl_packer_put_frame(struct pl_packer *packer, struct pl_bytes bytes, struct pl_buffer *frames);

/* The other direction. Zeroed, it is ready. */
struct pl_unpacker {
    struct ZSTD_DCtx_s *context;
};

void pl_unpacker_deinit(struct pl_unpacker *unpacker);
/* Appends the chunk's payload. False if it is damaged, or if `payload` has failed. */
bool pl_unpacker_take(struct pl_unpacker *unpacker, const struct pl_chunk *chunk,
                      struct pl_buffer *payload);
/* Appends the contents of zstd frames, up to `limit` bytes. False if they were not all whole. */
bool pl_unpack_frames(struct pl_bytes frames, size_t limit, struct pl_buffer *contents);

#endif
