/* Writes a .plr by appending. Readers see nothing of it until the next commit. */
#ifndef PL_REPORT_WRITER_H
#define PL_REPORT_WRITER_H

#include "report/blocks.h"

struct pl_writer;

/* Fails if `path` exists. */
struct pl_error *pl_writer_create(const char *path, struct pl_writer **writer);
/* Accepts null. */
void pl_writer_destroy(struct pl_writer *writer);

/* `row` is indexed by enum pl_stream_column. A stream's rows must come in order of time. */
struct pl_error *pl_writer_add_row(struct pl_writer *writer, enum pl_stream_kind kind,
                                   uint32_t stream, const uint64_t row[PL_STREAM_COLUMN_COUNT]);

/* Stores rows that are in columns already, for a stream that never uses pl_writer_add_row. */
struct pl_error *pl_writer_add_segment(struct pl_writer *writer, enum pl_stream_kind kind,
                                       uint32_t stream,
                                       const uint64_t *const columns[PL_SEGMENT_COLUMN_COUNT],
                                       size_t rows);

struct pl_error *pl_writer_attach(struct pl_writer *writer, enum pl_attachment_kind kind,
                                  uint32_t key, struct pl_bytes contents);

/* Takes over the blocks that are finished. Their streams get rows from nowhere else. */
struct pl_error *pl_writer_append(struct pl_writer *writer, struct pl_blocks *blocks);

/* Stores the waiting rows and what is new in `model`. Of stacks, frames, functions and locations
 * that were committed before, only a frame's symbol and location may have changed, and only with
 * the stage. */
struct pl_error *pl_writer_commit(struct pl_writer *writer, const struct pl_model *model,
                                  enum pl_report_stage stage);

#endif
