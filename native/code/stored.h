/* The attachments of kind PL_ATTACHMENT_CODE. Each starts with its version, as one byte. */
#ifndef PL_CODE_STORED_H
#define PL_CODE_STORED_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"
#include "code/frame_size.h"
#include "code/machine_code.h"

enum {
    PL_CODE_VERSION = 1,
    PL_CODE_MAX_SIZE = 2 << 20, /* of one symbol */
};

/* The frame sizes of an image's symbols: function id (ULEB), bytes (ULEB), kind, origin. */
static inline uint32_t pl_frame_sizes_key(uint32_t image)
{
    return PL_NONE - 1 - image;
}

void pl_frame_sizes_add(struct pl_buffer *stored, uint32_t symbol, struct pl_frame_size size);
/* Those of another version, or after damage, read as absent. */
struct pl_cursor pl_frame_sizes_open(struct pl_bytes stored);
bool pl_frame_sizes_next(struct pl_cursor *cursor, uint32_t *symbol, struct pl_frame_size *size);

/* It lasts until the next one starts. */
struct pl_code_line {
    uint64_t offset;
    uint32_t file; /* of the report, but not checked; PL_NONE where no line is known */
    uint32_t line;
};

/* Where a call or a jump out of the symbol leads. */
struct pl_code_target {
    uint64_t elf_vaddr;
    const char *name; /* not demangled, since that would slow the analysis */
};

/* One symbol's code, stored under its function id. Zeroed, it is empty. It owns its vectors, but
 * not the bytes and texts. */
struct pl_symbol_code {
    struct pl_machine_code code;
    PL_VECTOR(struct pl_span) spans;          /* `code` points to them */
    PL_VECTOR(struct pl_code_line) lines;     /* in order */
    PL_VECTOR(struct pl_code_target) targets; /* in order */
};

void pl_symbol_code_deinit(struct pl_symbol_code *symbol);
#define PL_AUTO_SYMBOL_CODE PL_CLEANUP(pl_symbol_code_deinit)

void pl_symbol_code_encode(const struct pl_symbol_code *symbol, struct pl_buffer *stored);
/* Fills an empty `symbol`, which then points into `stored`. */
struct pl_error *pl_symbol_code_decode(struct pl_bytes stored, struct pl_symbol_code *symbol);

#endif
