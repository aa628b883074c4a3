/* Reads a function's frame size from its frame tables. */
#ifndef PL_ANALYSIS_TABLE_FRAME_SIZE_H
#define PL_ANALYSIS_TABLE_FRAME_SIZE_H

#include "code/frame_size.h"
#include "unwind/cfi.h"

/* Unknown unless the tables track the stack pointer through all of `code`. */
struct pl_frame_size pl_table_frame_size(struct pl_cfi *cfi, const struct pl_image *image,
                                         struct pl_range code);

#endif
