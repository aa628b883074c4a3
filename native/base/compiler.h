/* The GCC and Clang extensions that the project relies on, and a few small helpers. */
#ifndef PL_BASE_COMPILER_H
#define PL_BASE_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define PL_CLEANUP(function) __attribute__((cleanup(function)))
#define PL_MUST_CHECK __attribute__((warn_unused_result))
#define PL_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define PL_NEVER_NULL __attribute__((returns_nonnull))
#define PL_FALLTHROUGH __attribute__((fallthrough))
#define PL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PL_ALWAYS_INLINE inline __attribute__((always_inline))
#define PL_PREFETCH(address) __builtin_prefetch(address)

#define pl_add_overflows(left, right, result) __builtin_add_overflow(left, right, result)
#define pl_multiply_overflows(left, right, result) __builtin_mul_overflow(left, right, result)
#define pl_count_bits(value) ((unsigned)__builtin_popcountll(value))
#define pl_lowest_bit(value) ((unsigned)__builtin_ctzll(value))

#define PL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PL_MIN(left, right) ((left) < (right) ? (left) : (right))
#define PL_MAX(left, right) ((left) > (right) ? (left) : (right))
/* -1, 0 or 1, for qsort. */
#define PL_COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* The 32-bit id that refers to nothing. */
#define PL_NONE UINT32_MAX

#define PL_NS_PER_SECOND UINT64_C(1000000000)
#define PL_NS_PER_MS UINT64_C(1000000)

static inline void pl_free_indirect(void *pointer_address)
{
    free(*(void **)pointer_address);
}

/* Frees the pointer variable when it goes out of scope. */
#define PL_AUTO_FREE PL_CLEANUP(pl_free_indirect)

/* Takes the value out of a pointer variable, so that its cleanup does nothing. */
#define PL_TAKE(pointer)                                                                           \
    __extension__({                                                                                \
        __typeof__(pointer) taken_ = (pointer);                                                    \
        (pointer) = NULL;                                                                          \
        taken_;                                                                                    \
    })

/* Bytes that someone else owns. */
struct pl_bytes {
    const uint8_t *data;
    size_t size;
};

#endif
