/* Follows the lines of a text through an edit. */
#ifndef PL_QUERY_COMPARE_ALIGN_H
#define PL_QUERY_COMPARE_ALIGN_H

#include "base/error.h"
#include "base/memory.h"

/* For each line of the old text, from 1: its line in the new one, or 0 if it is gone. */
struct pl_alignment {
    uint32_t *lines;
    uint32_t count; /* the last line */
};

/* A line that was rewritten becomes the one that took its place. The result lives in `arena`. */
struct pl_error *pl_align_lines(struct pl_bytes old_text, struct pl_bytes new_text,
                                struct pl_arena *arena, struct pl_alignment *alignment);

#endif
