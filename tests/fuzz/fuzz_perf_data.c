/* perf.data files of perf and simpleperf, and the analysis behind them.
 * Input: the file; records to append as `perf record -z` would; the image. */
#include "support/recordings.h"
#include "support/sealing.h"
#include "wire/perf_record.h"

enum {
    RECORD_COMPRESSED = 81,
    PIECE_SIZE = 200,
};

static void put_compressed(struct pl_bytes records, struct pl_buffer *file)
{
    PL_AUTO_BUFFER struct pl_buffer frame = {0};
    put_zstd_frame(records, &frame);
    for (struct pl_cursor rest = pl_cursor_of(pl_buffer_bytes(&frame)); pl_cursor_left(&rest);) {
        struct pl_bytes piece =
            pl_cursor_bytes(&rest, PL_MIN(pl_cursor_left(&rest), (size_t)PIECE_SIZE));
        pl_buffer_put_u32(file, RECORD_COMPRESSED);
        pl_buffer_put_u16(file, 0);
        pl_buffer_put_u16(file, (uint16_t)(PL_PERF_HEADER_SIZE + piece.size));
        pl_buffer_put(file, piece.data, piece.size);
    }
}

void fuzz(struct pl_bytes input)
{
    struct pl_cursor cursor = pl_cursor_of(input);
    PL_AUTO_BUFFER struct pl_buffer file = {0};
    struct pl_bytes plain = next_part(&cursor);
    pl_buffer_put(&file, plain.data, plain.size);
    struct pl_bytes records = next_part(&cursor);
    if (records.size)
        put_compressed(records, &file);
    read_recording(scratch_file("perf.data", pl_buffer_bytes(&file)), input, next_part(&cursor));
}
