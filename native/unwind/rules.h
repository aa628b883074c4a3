/* Finds the rule for an address from the best evidence that its image offers. */
#ifndef PL_UNWIND_RULES_H
#define PL_UNWIND_RULES_H

#include "base/interner.h"
#include "unwind/cfi.h"

/* Zeroed, it is ready. One thread at a time may use it; deinit it before the images. */
struct pl_rules {
    PL_VECTOR(struct pl_image_tables) tables; /* by image */
    struct pl_interner distinct;
    PL_VECTOR(void *) rows;
};

/* Addresses that one row of a frame table covers. */
struct pl_known_row {
    struct pl_range range;
    const struct pl_rule *rule;
};

struct pl_image_tables {
    struct pl_map rows_by_neighbourhood;
    PL_VECTOR(struct pl_known_row) known_rows;
    bool is_open;
    struct pl_cfi cfi;
};

void pl_rules_deinit(struct pl_rules *rules);

struct pl_code_point {
    struct pl_image *image; /* open */
    uint64_t address;
    bool is_caller; /* `address` is the last byte of a call, not the start of an instruction */
    bool is_thumb;  /* only for a caller; the image tells for the rest */
};

/* The rule lives as long as `rules`. Its kind is PL_RULE_UNKNOWN when nothing tells. */
struct pl_error *pl_rules_find(struct pl_rules *rules, struct pl_code_point point,
                               const struct pl_rule **result);

bool pl_image_has_frame_tables(const struct pl_image *image);

#endif
