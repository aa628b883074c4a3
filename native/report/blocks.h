/* Encodes a report's blocks in memory. Each thread can fill its own, for the writer to append. */
#ifndef PL_REPORT_BLOCKS_H
#define PL_REPORT_BLOCKS_H

#include "base/error.h"
#include "report/format.h"
#include "report/model.h"

struct pl_waiting_row {
    uint64_t values[PL_STREAM_COLUMN_COUNT];
};

struct pl_waiting_stream {
    PL_VECTOR(struct pl_waiting_row) rows;
};

/* Zeroed, it is empty. */
struct pl_blocks {
    struct pl_buffer finished; /* whole blocks, as the file has them */
    struct pl_buffer head;     /* of the next block */
    struct pl_buffer body;
    PL_VECTOR(uint64_t) column;
    PL_VECTOR(struct pl_waiting_stream) streams[PL_STREAM_KIND_COUNT];
    struct ZSTD_CCtx_s *compressor;
};

void pl_blocks_deinit(struct pl_blocks *blocks);

/* Makes a block of the head and the body, and empties them. */
struct pl_error *pl_blocks_finish(struct pl_blocks *blocks, enum pl_block_kind kind);

/* See writer.h for these three. */
struct pl_error *pl_blocks_add_rows(struct pl_blocks *blocks, enum pl_stream_kind kind,
                                    uint32_t stream, const struct pl_waiting_row *rows,
                                    size_t count);
struct pl_error *pl_blocks_add_segment(struct pl_blocks *blocks, enum pl_stream_kind kind,
                                       uint32_t stream,
                                       const uint64_t *const columns[PL_SEGMENT_COLUMN_COUNT],
                                       size_t rows);
struct pl_error *pl_blocks_attach(struct pl_blocks *blocks, enum pl_attachment_kind kind,
                                  uint32_t key, struct pl_bytes contents);

/* Makes segments of the rows that are still waiting for more. */
struct pl_error *pl_blocks_finish_rows(struct pl_blocks *blocks);

#endif
