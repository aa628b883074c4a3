/* How to get from a frame to its caller's. Every kind of frame table is boiled down to this. */
#ifndef PL_UNWIND_RULE_H
#define PL_UNWIND_RULE_H

#include "unwind/machine.h"

enum pl_rule_kind {
    PL_RULE_UNKNOWN,
    PL_RULE_OUTERMOST, /* there is no caller */
    PL_RULE_OFFSETS,
    PL_RULE_EXPRESSIONS, /* needs the DWARF row itself */
};

enum {
    PL_RULE_MOST_SAVED = 16
};

struct pl_saved_register {
    uint8_t index;
    int32_t offset; /* from the canonical frame address */
};

/* The canonical frame address (CFA) is the caller's stack pointer, unless that was saved too. The
 * return address is the saved pc if there is one, and otherwise in the link register. */
struct pl_rule {
    uint8_t kind; /* enum pl_rule_kind */
    uint8_t cfa_register;
    uint8_t saved_count;
    bool is_signal_frame; /* the caller was interrupted, so its address is exact */
    bool is_inferred;     /* not from DWARF, so its result is checked against the code */
    int32_t cfa_offset;
    uint64_t lost; /* preserved registers whose values cannot be recovered */
    void *row;     /* an allocated Dwarf_Frame, for expressions */
    struct pl_saved_register saved[PL_RULE_MOST_SAVED];
};

/* Adds or replaces. False if the rule is full or the offset is out of range. */
bool pl_rule_save(struct pl_rule *rule, unsigned index, int64_t offset);
/* Null if the register is not saved. */
const struct pl_saved_register *pl_rule_saved(const struct pl_rule *rule, unsigned index);

#endif
