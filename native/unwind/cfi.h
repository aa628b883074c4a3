/* DWARF call frame information, in .eh_frame or .debug_frame, as libdw reads it. */
#ifndef PL_UNWIND_CFI_H
#define PL_UNWIND_CFI_H

#include <elfutils/libdw.h>

#include "image/image.h"
#include "unwind/eh_frame.h"

/* Zeroed, it has no tables. One thread at a time may use it. */
struct pl_cfi {
    struct pl_eh_frame short_cut;
    Dwarf_CFI *eh_frame;
    bool has_tried_debug_frame;
    struct pl_elf *debug_frame_file;
    Dwarf *debug_frame;
    uint64_t row_end; /* the last rule that was found holds from its address up to here */
};

void pl_cfi_init(struct pl_cfi *cfi, const struct pl_image *image);
void pl_cfi_deinit(struct pl_cfi *cfi);

/* False if no table covers the address. */
bool pl_cfi_find_rule(struct pl_cfi *cfi, const struct pl_image *image, uint64_t address,
                      struct pl_rule *rule);

/* Carries out a rule of kind PL_RULE_EXPRESSIONS. Registers that cannot be worked out stay unknown
 * in `caller`. Returns false if the CFA is one of them. */
bool pl_cfi_evaluate(const struct pl_rule *rule, const struct pl_machine *machine,
                     const struct pl_stack_copy *stack, const struct pl_registers *callee,
                     struct pl_registers *caller);

/* libdw's row, which is allocated. `table` may be null. */
bool pl_cfi_row_at(Dwarf_CFI *table, uint64_t address, Dwarf_Frame **row);

#endif
