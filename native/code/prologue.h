/* Finds a function's frame size from its code, for when its frame tables do not tell. */
#ifndef PL_CODE_PROLOGUE_H
#define PL_CODE_PROLOGUE_H

#include "base/error.h"
#include "code/decode.h"
#include "code/frame_size.h"

/* `decoded` is a whole function that is entered at its first instruction. */
struct pl_error *pl_measure_frame(enum pl_arch arch, const struct pl_decoded_list *decoded,
                                  struct pl_frame_size *size);

#endif
