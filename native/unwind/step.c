/* Carries out a rule on a sample's registers and stack. */
#include "unwind/step.h"

#include "unwind/cfi.h"

static enum pl_truncation step_by_expressions(const struct pl_rule *rule,
                                              const struct pl_machine *machine,
                                              const struct pl_stack_copy *stack,
                                              struct pl_registers *registers)
{
    struct pl_registers caller;
    if (!pl_cfi_evaluate(rule, machine, stack, registers, &caller))
        return PL_TRUNCATION_NO_REGISTERS;
    if (!pl_register_is_known(&caller, machine->pc))
        return PL_TRUNCATION_STACK_COPY;
    *registers = caller;
    return PL_TRUNCATION_NONE;
}

static bool find_cfa(const struct pl_rule *rule, bool keeps_record,
                     const struct pl_machine *machine, const struct pl_registers *registers,
                     uint64_t *cfa)
{
    if (pl_register_is_known(registers, rule->cfa_register)) {
        *cfa = registers->values[rule->cfa_register] + (uint64_t)rule->cfa_offset;
        return true;
    }
    const struct pl_saved_register *record = keeps_record ? pl_rule_saved(rule, machine->fp) : NULL;
    if (!record || !pl_register_is_known(registers, machine->fp))
        return false;
    *cfa = registers->values[machine->fp] - (uint64_t)record->offset;
    return true;
}

enum pl_truncation pl_step(const struct pl_rule *rule, bool keeps_record,
                           const struct pl_machine *machine, const struct pl_stack_copy *stack,
                           struct pl_registers *registers)
{
    if (PL_UNLIKELY(rule->kind == PL_RULE_EXPRESSIONS))
        return step_by_expressions(rule, machine, stack, registers);
    uint64_t cfa = 0;
    bool has_cfa = find_cfa(rule, keeps_record, machine, registers, &cfa);
    uint64_t values[PL_RULE_MOST_SAVED];
    uint64_t saved = 0;
    uint64_t read = 0;
    uint64_t popped = 0;
    for (size_t i = 0; i < rule->saved_count; i++) {
        uint64_t place = cfa + (uint64_t)rule->saved[i].offset;
        uint64_t bit = pl_bit(rule->saved[i].index);
        saved |= bit;
        values[i] = 0;
        if (has_cfa && pl_stack_read(stack, place, machine->word_size, &values[i]))
            read |= bit;
        else if (has_cfa && place < stack->runtime_addr)
            popped |= bit; /* in an epilogue: x86 tables go on naming the slot */
    }
    unsigned source = saved >> machine->pc & 1 ? machine->pc : machine->return_address;
    if (saved >> source & 1 ? !(read >> source & 1)
                            : !pl_register_is_known(registers, source) || source == machine->pc)
        return has_cfa && (saved >> source & 1) ? PL_TRUNCATION_STACK_COPY
                                                : PL_TRUNCATION_NO_REGISTERS;
    /* Stacks only unwind upwards. */
    if (has_cfa && !rule->is_signal_frame && pl_register_is_known(registers, machine->sp) &&
        cfa < registers->values[machine->sp])
        return PL_TRUNCATION_BAD_ADDRESS;

    registers->values[machine->sp] = cfa;
    for (size_t i = 0; i < rule->saved_count; i++) {
        if (read >> rule->saved[i].index & 1)
            registers->values[rule->saved[i].index] = values[i];
    }
    registers->values[machine->pc] = registers->values[source];
    uint64_t kept = registers->known & machine->preserved & (~saved | popped);
    uint64_t restored = rule->is_signal_frame ? read : read & ~pl_bit(machine->return_address);
    registers->known = ((kept | restored | (has_cfa ? pl_bit(machine->sp) : 0)) & ~rule->lost) |
                       pl_bit(machine->pc);
    return PL_TRUNCATION_NONE;
}
