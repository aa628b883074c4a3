/* The compression that ELF files come in, whole or by section. */
#ifndef PL_IMAGE_DECOMPRESS_H
#define PL_IMAGE_DECOMPRESS_H

#include "base/buffer.h"

enum pl_compression {
    PL_COMPRESSION_NONE,
    PL_COMPRESSION_ZLIB,
    PL_COMPRESSION_GZIP,
    PL_COMPRESSION_XZ,
    PL_COMPRESSION_ZSTD,
};

/* Of a whole file, by its first bytes. */
enum pl_compression pl_compression_of(struct pl_bytes file);

/* For a section, whose size is known: zlib or zstd. Returns allocated bytes, or null. */
uint8_t *pl_decompress_section(enum pl_compression compression, struct pl_bytes packed,
                               uint64_t size);

/* For a whole file: gzip, xz or zstd. */
bool pl_decompress_file(struct pl_bytes packed, struct pl_buffer *contents);

#endif
