/* A stack machine for DWARF expressions (DWARF 5, section 2.5). */
#include "unwind/expression.h"

#include <dwarf.h>

enum {
    MOST_VALUES = 16
};

struct evaluation {
    const struct pl_expression_context *context;
    uint64_t values[MOST_VALUES];
    size_t count;
    bool failed;
    bool is_value;
};

static void push(struct evaluation *evaluation, uint64_t value)
{
    if (evaluation->count == MOST_VALUES)
        evaluation->failed = true;
    else
        evaluation->values[evaluation->count++] = value;
}

static uint64_t pop(struct evaluation *evaluation)
{
    evaluation->failed |= !evaluation->count;
    return evaluation->count ? evaluation->values[--evaluation->count] : 0;
}

static void push_register(struct evaluation *evaluation, uint64_t index, uint64_t offset)
{
    const struct pl_registers *registers = evaluation->context->registers;
    if (index < PL_REGISTER_COUNT && pl_register_is_known(registers, (unsigned)index))
        push(evaluation, registers->values[index] + offset);
    else
        evaluation->failed = true;
}

static void push_memory(struct evaluation *evaluation, size_t size)
{
    uint64_t value = 0;
    evaluation->failed |= !pl_stack_read(evaluation->context->stack, pop(evaluation), size, &value);
    push(evaluation, value);
}

static uint64_t combine(struct evaluation *evaluation, uint8_t atom)
{
    uint64_t right = pop(evaluation);
    uint64_t left = pop(evaluation);
    switch (atom) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    case DW_OP_le:
        return (int64_t)left <= (int64_t)right;
    case DW_OP_gt:
        return (int64_t)left > (int64_t)right;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        evaluation->failed = true;
        return 0;
    }
}

static void run(struct evaluation *evaluation, const Dwarf_Op *operation)
{
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(evaluation, (uint64_t)(atom - DW_OP_lit0));
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        push(evaluation, operation->number);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_register(evaluation, (uint64_t)(atom - DW_OP_breg0), operation->number);
    } else if (atom == DW_OP_bregx) {
        push_register(evaluation, operation->number, operation->number2);
    } else if (atom == DW_OP_regx) {
        push_register(evaluation, operation->number, 0);
        evaluation->is_value = true;
    } else if (atom == DW_OP_stack_value) {
        evaluation->is_value = true;
    } else if (atom == DW_OP_call_frame_cfa) {
        push(evaluation, evaluation->context->cfa);
    } else if (atom == DW_OP_plus_uconst) {
        push(evaluation, pop(evaluation) + operation->number);
    } else if (atom == DW_OP_deref || atom == DW_OP_deref_size) {
        push_memory(evaluation, atom == DW_OP_deref ? evaluation->context->machine->word_size
                                                    : operation->number);
    } else if (atom == DW_OP_drop) {
        pop(evaluation);
    } else if (atom == DW_OP_dup) {
        uint64_t top = pop(evaluation);
        push(evaluation, top);
        push(evaluation, top);
    } else if (atom != DW_OP_nop) {
        push(evaluation, combine(evaluation, atom));
    }
}

bool pl_expression_evaluate(const struct pl_expression_context *context, const Dwarf_Op *operations,
                            size_t count, uint64_t *result, bool *is_value)
{
    struct evaluation evaluation = {.context = context};
    for (size_t i = 0; i < count && !evaluation.failed; i++)
        run(&evaluation, &operations[i]);
    uint64_t top = pop(&evaluation);
    *result = context->machine->word_size == sizeof top ? top : (uint32_t)top;
    *is_value = evaluation.is_value;
    return !evaluation.failed;
}
