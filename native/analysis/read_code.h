/* Reads one sampled symbol's machine code from its image. Any number of readers may run at once. */
#ifndef PL_ANALYSIS_READ_CODE_H
#define PL_ANALYSIS_READ_CODE_H

#include "code/decode.h"
#include "code/stored.h"
#include "image/debug_info.h"
#include "image/image.h"

struct pl_sampled_symbol {
    uint32_t function;
    struct pl_range range;
    bool has_samples;           /* of its own */
    uint64_t outermost_address; /* where threads start in it, or 0 */
    bool keeps_code;
    bool needs_prologue;
    const struct pl_debug_part *part; /* that has its lines, in order; or null */
    const uint32_t *files;            /* the model's ids for the part's */

    struct pl_frame_size frame;
};

/* An outline is what decoding a symbol finds: its frame, and where it calls or jumps to.
 * Start from a zeroed reader with the first two set. */
struct pl_code_reader {
    const struct pl_image *image;
    const struct pl_memo *known_outlines; /* by a hash of all that was decoded */
    PL_VECTOR(struct pl_memo_entry) new_outlines;
    struct pl_arena arena; /* for those */

    struct pl_buffer outline;
    struct pl_symbol_code code;
    struct pl_decoded_list decoded;
};

void pl_code_reader_deinit(struct pl_code_reader *reader);
/* Frees all but the new outlines. */
void pl_code_reader_rest(struct pl_code_reader *reader);

/* Appends the symbol's attachment to `stored` if it keeps its code, and sets its `frame` if it
 * needs its prologue. Does neither if the code is not at hand. */
struct pl_error *pl_code_reader_read(struct pl_code_reader *reader,
                                     struct pl_sampled_symbol *sampled, struct pl_buffer *stored);

#endif
