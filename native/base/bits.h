/* Taking machine instructions and packed fields apart. */
#ifndef PL_BASE_BITS_H
#define PL_BASE_BITS_H

#include "base/compiler.h"

/* `count` bits, fewer than 32, from bit `first` up. */
static inline uint32_t pl_bits(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((UINT32_C(1) << count) - 1);
}

/* The lowest `count` bits as a signed number, in two's complement. */
static inline uint64_t pl_sign_extend(uint64_t value, unsigned count)
{
    uint64_t sign = UINT64_C(1) << (count - 1);
    return ((value & (sign - 1)) - (value & sign));
}

static inline uint32_t pl_rotate_right(uint32_t word, unsigned count)
{
    return word >> (count & 31) | word << (-count & 31);
}

static inline uint64_t pl_bit(unsigned index)
{
    return UINT64_C(1) << index;
}

#endif
