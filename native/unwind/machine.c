/* Register numbers, from each architecture's ABI and the kernel's asm/perf_regs.h. */
#include "unwind/machine.h"

#define NONE PL_NO_REGISTER

/* ax bx cx dx si di bp sp ip flags cs ss ds es fs gs r8-r15 */
static const uint8_t X86_64_FROM_PERF[] = {0,  3,    2,    1,    4,    5,    6,    7,
                                           16, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
                                           8,  9,    10,   11,   12,   13,   14,   15};
static const uint8_t X86_FROM_PERF[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};
static const uint8_t A64_FROM_PERF[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
/* A 64-bit kernel gives a 32-bit program's lr, sp and pc in its own places for them, 30 to 32. */
static const uint8_t ARM_FROM_PERF[] = {
    0,    1,    2,    3,    4,    5,    6,    7,    8,    9,    10,   11,   12,   13, 14, 15, NONE,
    NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, 14, 13, 15};

static const struct pl_machine MACHINES[] = {
    {.arch = PL_ARCH_X86_64,
     .word_size = 8,
     .pc = 16,
     .sp = 7,
     .fp = 6,
     .return_address = 16,
     .preserved = 0xf048, /* rbx, rbp, r12-r15 */
     .from_perf = X86_64_FROM_PERF,
     .perf_register_count = sizeof X86_64_FROM_PERF},
    {.arch = PL_ARCH_X86,
     .word_size = 4,
     .pc = 8,
     .sp = 4,
     .fp = 5,
     .return_address = 8,
     .preserved = 0xe8, /* ebx, ebp, esi, edi */
     .from_perf = X86_FROM_PERF,
     .perf_register_count = sizeof X86_FROM_PERF},
    {.arch = PL_ARCH_AARCH64,
     .word_size = 8,
     .pc = 32,
     .sp = 31,
     .fp = 29,
     .return_address = 30,
     .preserved = 0x3ff80000, /* x19-x29 */
     .from_perf = A64_FROM_PERF,
     .perf_register_count = sizeof A64_FROM_PERF},
    {.arch = PL_ARCH_ARM,
     .word_size = 4,
     .pc = PL_ARM_PC,
     .sp = PL_ARM_SP,
     .fp = PL_ARM_FP,
     .return_address = PL_ARM_LR,
     .preserved = 0xff0, /* r4-r11 */
     .from_perf = ARM_FROM_PERF,
     .perf_register_count = sizeof ARM_FROM_PERF},
};

const struct pl_machine *pl_machine_of(enum pl_arch arch)
{
    for (size_t i = 0; i < PL_COUNT_OF(MACHINES); i++) {
        if (MACHINES[i].arch == arch)
            return &MACHINES[i];
    }
    return NULL;
}

void pl_registers_load(struct pl_registers *registers, const struct pl_machine *machine,
                       const struct pl_sample_event *sample)
{
    registers->known = 0;
    struct pl_cursor values = pl_cursor_of(sample->registers);
    for (uint64_t mask = sample->register_mask; mask && pl_cursor_left(&values); mask &= mask - 1) {
        uint64_t value = pl_cursor_u64(&values);
        unsigned index = pl_lowest_bit(mask);
        if (index < machine->perf_register_count && machine->from_perf[index] != NONE)
            pl_register_set(registers, machine->from_perf[index],
                            machine->word_size == sizeof value ? value : (uint32_t)value);
    }
}
