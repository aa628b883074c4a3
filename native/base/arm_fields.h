/* The numbers that A32 and T32 instructions spread over their bits. A wide Thumb instruction has
 * its first halfword on top. A branch's distance counts from the instruction itself. */
#ifndef PL_BASE_ARM_FIELDS_H
#define PL_BASE_ARM_FIELDS_H

#include "base/bits.h"

/* The PC reads as this far ahead. */
enum {
    PL_ARM_PC_LEAD = 8,
    PL_THUMB_PC_LEAD = 4,
};

/* ARMExpandImm. */
static inline uint32_t pl_arm_constant(uint32_t word)
{
    return pl_rotate_right(pl_bits(word, 0, 8), 2 * pl_bits(word, 8, 4));
}

static inline int64_t pl_arm_branch_distance(uint32_t word)
{
    return PL_ARM_PC_LEAD + 4 * (int64_t)pl_sign_extend(word, 24);
}

static inline bool pl_thumb_is_wide(uint32_t first_half)
{
    return first_half >= 0xe800;
}

/* How many instructions an IT makes conditional. Its mask is not 0. */
static inline uint32_t pl_thumb_block_length(uint32_t half)
{
    return 4 - pl_lowest_bit(half);
}

/* The twelve bits of a wide instruction's constant, as ADDW and SUBW take them. */
static inline uint32_t pl_thumb_plain_constant(uint32_t word)
{
    return pl_bits(word, 26, 1) << 11 | pl_bits(word, 12, 3) << 8 | pl_bits(word, 0, 8);
}

/* ThumbExpandImm. */
static inline uint32_t pl_thumb_constant(uint32_t word)
{
    static const uint32_t repeats[] = {0x00000001, 0x00010001, 0x01000100, 0x01010101};
    uint32_t code = pl_thumb_plain_constant(word);
    if (pl_bits(code, 10, 2) == 0)
        return pl_bits(code, 0, 8) * repeats[pl_bits(code, 8, 2)];
    return pl_rotate_right(1U << 7 | pl_bits(code, 0, 7), pl_bits(code, 7, 5));
}

/* `halves` is a signed field of `count` bits at the bottom. */
static inline int64_t pl_thumb_branch_distance(uint32_t halves, unsigned count)
{
    return PL_THUMB_PC_LEAD + 2 * (int64_t)pl_sign_extend(halves, count);
}

/* Of CBZ and CBNZ. */
static inline int64_t pl_thumb_compare_distance(uint32_t half)
{
    return PL_THUMB_PC_LEAD + 2 * (pl_bits(half, 9, 1) << 5 | pl_bits(half, 3, 5));
}

/* Of B.W, BL and BLX. */
static inline int64_t pl_thumb_far_distance(uint32_t word)
{
    uint32_t sign = pl_bits(word, 26, 1);
    uint32_t top =
        sign << 2 | (pl_bits(word, 13, 1) ^ sign ^ 1) << 1 | (pl_bits(word, 11, 1) ^ sign ^ 1);
    return pl_thumb_branch_distance(top << 21 | pl_bits(word, 16, 10) << 11 | pl_bits(word, 0, 11),
                                    24);
}

/* Of a wide branch with a condition. */
static inline int64_t pl_thumb_conditional_distance(uint32_t word)
{
    uint32_t top = pl_bits(word, 26, 1) << 2 | pl_bits(word, 11, 1) << 1 | pl_bits(word, 13, 1);
    return pl_thumb_branch_distance(top << 17 | pl_bits(word, 16, 6) << 11 | pl_bits(word, 0, 11),
                                    20);
}

#endif
