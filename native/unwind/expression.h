/* The DWARF expressions that frame tables use, as libdw has decoded them. */
#ifndef PL_UNWIND_EXPRESSION_H
#define PL_UNWIND_EXPRESSION_H

#include <elfutils/libdw.h>

#include "unwind/machine.h"

struct pl_expression_context {
    const struct pl_machine *machine;
    const struct pl_stack_copy *stack;
    const struct pl_registers *registers;
    uint64_t cfa;
};

/* Unless `*is_value`, the result is an address. Fails on what the sample does not hold, and on
 * branches, which no compiler puts into a frame table. */
bool pl_expression_evaluate(const struct pl_expression_context *context, const Dwarf_Op *operations,
                            size_t count, uint64_t *result, bool *is_value);

#endif
