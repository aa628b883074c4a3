/* Reads an untrusted zip (PKWARE's APPNOTE, with Zip64). It creates no file: a member goes where
 * the caller says. Together the members cannot expand beyond a multiple of the zip's own size. */
#ifndef PL_GATOR_ZIP_H
#define PL_GATOR_ZIP_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

struct pl_zip_member {
    const char *name; /* with forward slashes */
    uint64_t size;
    uint64_t packed_size;
    uint64_t header_offset;
    uint32_t checksum;
    uint16_t method;
    bool is_encrypted;
};

struct pl_zip {
    const char *path;
    int fd;
    uint64_t allowance; /* how much more may be unpacked */
    PL_VECTOR(struct pl_zip_member) members;
    struct pl_arena arena;
};

bool pl_is_zip(int fd);

/* Keeps `path`, and uses `fd` without owning it. Deinit even after a failure. */
struct pl_error *pl_zip_init(struct pl_zip *zip, const char *path, int fd);
void pl_zip_deinit(struct pl_zip *zip);

/* Appends the member, or its first `limit` bytes. */
struct pl_error *pl_zip_load(struct pl_zip *zip, const struct pl_zip_member *member, size_t limit,
                             struct pl_buffer *contents);
struct pl_error *pl_zip_extract(struct pl_zip *zip, const struct pl_zip_member *member, int fd);

#endif
