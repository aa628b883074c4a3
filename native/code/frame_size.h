/* How much stack a function takes. The numbers are stored in reports. */
#ifndef PL_CODE_FRAME_SIZE_H
#define PL_CODE_FRAME_SIZE_H

#include "base/compiler.h"

enum pl_frame_kind {
    PL_FRAME_UNKNOWN = 0,
    PL_FRAME_FIXED = 1,
    PL_FRAME_VARIABLE = 2, /* `bytes` is only the fixed part */
    PL_FRAME_KIND_COUNT,
};

enum pl_frame_origin {
    PL_FRAME_FROM_TABLE = 0,
    PL_FRAME_FROM_PROLOGUE = 1,
};

/* Zeroed, it is unknown. */
struct pl_frame_size {
    uint32_t bytes;
    uint8_t kind;   /* enum pl_frame_kind */
    uint8_t origin; /* enum pl_frame_origin */
};

static inline bool pl_frame_size_exceeds(struct pl_frame_size size, struct pl_frame_size other)
{
    return size.bytes != other.bytes ? size.bytes > other.bytes : size.kind > other.kind;
}

#endif
