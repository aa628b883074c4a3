/* The registers of each architecture, by their DWARF numbers, and the state of a frame. */
#ifndef PL_UNWIND_MACHINE_H
#define PL_UNWIND_MACHINE_H

#include "base/arch.h"
#include "base/bits.h"
#include "base/cursor.h"
#include "wire/event.h"

enum {
    PL_REGISTER_COUNT = 33,
    PL_NO_REGISTER = UINT8_MAX,
    PL_ARM_THUMB_FP = 7,
    PL_ARM_FP = 11,
    PL_ARM_SP = 13,
    PL_ARM_LR = 14,
    PL_ARM_PC = 15,
};

struct pl_machine {
    enum pl_arch arch;
    uint8_t word_size;
    uint8_t pc;
    uint8_t sp;
    uint8_t fp;
    uint8_t return_address;   /* the link register, or the pc where a call pushes it */
    uint64_t preserved;       /* the registers that a call leaves as they were */
    const uint8_t *from_perf; /* each perf register's DWARF number */
    size_t perf_register_count;
};

/* Null for an architecture that cannot be unwound. */
const struct pl_machine *pl_machine_of(enum pl_arch arch);

struct pl_registers {
    uint64_t known;
    uint64_t values[PL_REGISTER_COUNT];
};

void pl_registers_load(struct pl_registers *registers, const struct pl_machine *machine,
                       const struct pl_sample_event *sample);

static inline bool pl_register_is_known(const struct pl_registers *registers, unsigned index)
{
    return index < PL_REGISTER_COUNT && (registers->known >> index & 1);
}

static inline void pl_register_set(struct pl_registers *registers, unsigned index, uint64_t value)
{
    registers->values[index] = value;
    registers->known |= pl_bit(index);
}

/* The part of a thread's stack that a sample holds. */
struct pl_stack_copy {
    uint64_t runtime_addr;
    struct pl_bytes bytes;
};

static inline bool pl_stack_read(const struct pl_stack_copy *stack, uint64_t runtime_addr,
                                 size_t size, uint64_t *value)
{
    struct pl_cursor cursor = pl_cursor_at(stack->bytes, runtime_addr - stack->runtime_addr);
    *value = size == sizeof(uint64_t) ? pl_cursor_u64(&cursor) : pl_cursor_uint(&cursor, size);
    return !cursor.failed;
}

#endif
