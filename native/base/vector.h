/* A growable array. Zeroed, it is empty. The macros evaluate `vector` more than once. */
#ifndef PL_BASE_VECTOR_H
#define PL_BASE_VECTOR_H

#include "base/compiler.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in brackets */
#define PL_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* These three return false when memory runs out, or when 32-bit ids could no longer index it. */
#define pl_vector_reserve(vector, needed)                                                          \
    (PL_LIKELY((needed) <= (vector)->capacity) ||                                                  \
     pl_vector_grow(&(vector)->items, &(vector)->capacity, (needed), sizeof *(vector)->items))

#define pl_vector_push(vector, ...)                                                                \
    (pl_vector_reserve(vector, (vector)->count + 1) &&                                             \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, true))

/* New items are zeroed. */
#define pl_vector_resize(vector, new_count)                                                        \
    pl_vector_set_count(&(vector)->items, &(vector)->count, &(vector)->capacity, (new_count),      \
                        sizeof *(vector)->items)

#define pl_vector_last(vector) (&(vector)->items[(vector)->count - 1])

#define pl_vector_sort(vector, compare)                                                            \
    ((vector)->count > 1                                                                           \
         ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, (compare))             \
         : (void)0)

#define pl_vector_deinit(vector)                                                                   \
    (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

/* For a local vector, which starts with its `items`. */
#define PL_AUTO_VECTOR PL_AUTO_FREE

/* In a vector sorted by a uint64_t that is each item's first member: how many have one <= key. */
#define pl_vector_count_up_to(vector, key)                                                         \
    pl_count_up_to((vector)->items, (vector)->count, sizeof *(vector)->items, (key))

/* Sorts by that member, keeping ties in order. Fast when long runs are in order already. */
#define pl_vector_sort_by_key(vector)                                                              \
    pl_sort_by_key((vector)->items, (vector)->count, sizeof *(vector)->items)

void pl_sort_by_key(void *items, size_t count, size_t item_size);
bool pl_vector_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size);
bool pl_vector_set_count(void *items_address, size_t *count, size_t *capacity, size_t new_count,
                         size_t item_size);

static inline size_t pl_count_up_to(const void *items, size_t count, size_t item_size, uint64_t key)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        if (*(const uint64_t *)((const char *)items + (low + half) * item_size) <= key) {
            low += half + 1;
            count -= half + 1;
        } else {
            count = half;
        }
    }
    return low;
}

/* Orders such items for qsort. */
int pl_compare_leading_u64(const void *left, const void *right);

#endif
