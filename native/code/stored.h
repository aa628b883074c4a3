/* The attachments of kind PL_ATTACHMENT_CODE. Each starts with its version, as one byte. */
#ifndef PL_CODE_STORED_H
#define PL_CODE_STORED_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "code/frame_size.h"

enum {
    PL_CODE_VERSION = 1
};

/* The frame sizes of all symbols, each as: function id (ULEB), bytes (ULEB), kind, origin. */
#define PL_CODE_FRAME_SIZES_KEY (PL_NONE - 1)

void pl_frame_sizes_add(struct pl_buffer *stored, uint32_t symbol, struct pl_frame_size size);
/* Those of another version, or after damage, read as absent. */
struct pl_cursor pl_frame_sizes_open(struct pl_bytes stored);
bool pl_frame_sizes_next(struct pl_cursor *cursor, uint32_t *symbol, struct pl_frame_size *size);

#endif
