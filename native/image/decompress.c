/* Decompression, with limits on what a file may claim. */
#include "image/decompress.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <lzma.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "base/memory.h"

enum {
    STEP = 1 << 20,
    LARGEST_FILE = 1 << 30,
    LARGEST_RATIO = 2000, /* deflate cannot pass 1032, and real debug sections stay below 50 */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

enum progress {
    GOES_ON,
    ENDED,
    FAILED,
};

enum pl_compression pl_compression_of(struct pl_bytes file)
{
    if (file.size < 6)
        return PL_COMPRESSION_NONE;
    if (memcmp(file.data, "\x1f\x8b", 2) == 0)
        return PL_COMPRESSION_GZIP;
    if (memcmp(file.data, "\xfd\x37zXZ", 5) == 0)
        return PL_COMPRESSION_XZ;
    return memcmp(file.data, "\x28\xb5\x2f\xfd", 4) == 0 ? PL_COMPRESSION_ZSTD
                                                         : PL_COMPRESSION_NONE;
}

static bool inflate_zlib(struct pl_bytes packed, uint8_t *contents, size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool done = inflater && libdeflate_zlib_decompress(inflater, packed.data, packed.size, contents,
                                                       size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

uint8_t *pl_decompress_section(enum pl_compression compression, struct pl_bytes packed,
                               uint64_t size)
{
    PL_AUTO_FREE uint8_t *contents =
        size / LARGEST_RATIO <= packed.size ? pl_allocate_bulk(size) : NULL;
    if (!contents)
        return NULL;
    errno = 0;
    bool done = compression == PL_COMPRESSION_ZLIB && inflate_zlib(packed, contents, size);
    if (compression == PL_COMPRESSION_ZSTD)
        done = ZSTD_decompress(contents, size, packed.data, packed.size) == size;
    return pl_library_succeeded(done) ? PL_TAKE(contents) : NULL;
}

/* Each of these fills up to STEP bytes at `place`, and says how many it left unused. */
typedef enum progress step_function(void *stream, uint8_t *place, size_t *unused);

static enum progress step_gzip(void *state, uint8_t *place, size_t *unused)
{
    z_stream *stream = state;
    stream->next_out = place;
    stream->avail_out = STEP;
    int status = inflate(stream, Z_NO_FLUSH);
    *unused = stream->avail_out;
    if (status == Z_OK)
        return GOES_ON;
    return status == Z_STREAM_END ? ENDED : FAILED;
}

static enum progress step_xz(void *state, uint8_t *place, size_t *unused)
{
    lzma_stream *stream = state;
    stream->next_out = place;
    stream->avail_out = STEP;
    lzma_ret status = lzma_code(stream, LZMA_FINISH);
    *unused = stream->avail_out;
    if (status == LZMA_OK)
        return GOES_ON;
    return status == LZMA_STREAM_END ? ENDED : FAILED;
}

struct zstd_stream {
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
};

static enum progress step_zstd(void *state, uint8_t *place, size_t *unused)
{
    struct zstd_stream *stream = state;
    ZSTD_outBuffer output = {place, STEP, 0};
    size_t status = ZSTD_decompressStream(stream->context, &output, &stream->input);
    *unused = STEP - output.pos;
    if (status == 0)
        return ENDED;
    return ZSTD_isError(status) || !output.pos ? FAILED : GOES_ON;
}

static bool run_steps(step_function *step, void *stream, size_t packed_size,
                      struct pl_buffer *contents)
{
    uint64_t limit = PL_MIN((uint64_t)packed_size * LARGEST_RATIO, (uint64_t)LARGEST_FILE);
    enum progress progress = GOES_ON;
    while (progress == GOES_ON && contents->size < limit) {
        uint8_t *place = pl_buffer_extend(contents, STEP);
        if (!place)
            return false;
        size_t unused;
        progress = step(stream, place, &unused);
        contents->size -= unused;
    }
    return progress == ENDED;
}

bool pl_decompress_file(struct pl_bytes packed, struct pl_buffer *contents)
{
    enum pl_compression compression =
        packed.size <= LARGEST_FILE ? pl_compression_of(packed) : PL_COMPRESSION_NONE;
    bool done = false;
    if (compression == PL_COMPRESSION_GZIP) {
        z_stream stream = {.next_in = packed.data, .avail_in = (uInt)packed.size};
        done = inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK &&
               run_steps(step_gzip, &stream, packed.size, contents);
        inflateEnd(&stream);
    } else if (compression == PL_COMPRESSION_XZ) {
        lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size};
        done = lzma_stream_decoder(&stream, LARGEST_FILE, 0) == LZMA_OK &&
               run_steps(step_xz, &stream, packed.size, contents);
        lzma_end(&stream);
    } else if (compression == PL_COMPRESSION_ZSTD) {
        struct zstd_stream stream = {ZSTD_createDCtx(), {packed.data, packed.size, 0}};
        done = stream.context && run_steps(step_zstd, &stream, packed.size, contents);
        ZSTD_freeDCtx(stream.context);
    }
    return done;
}
