/* The unwind tables of 32-bit Arm: .ARM.exidx and .ARM.extab. They describe only a function's
 * body, so a rule is wrong within a prologue or an epilogue. */
#ifndef PL_UNWIND_EXIDX_H
#define PL_UNWIND_EXIDX_H

#include "image/elf_file.h"
#include "unwind/rule.h"

/* False if the table has no entry for the address, or one that says "cannot unwind". */
bool pl_exidx_find_rule(const struct pl_elf *elf, uint64_t address, struct pl_rule *rule);

/* Turns an entry's instructions, in the order that they run, into a rule. */
bool pl_exidx_translate(struct pl_bytes instructions, struct pl_rule *rule);

#endif
