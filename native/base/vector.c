/* Growing a vector. */
#include "base/vector.h"

#include <string.h>

#include "base/error.h"
#include "base/huge_pages.h"

enum {
    FIRST_CAPACITY = 8
};

bool pl_vector_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size)
{
    size_t grown = PL_MAX(needed, PL_MAX(*capacity * 2, (size_t)FIRST_CAPACITY));
    grown = PL_MIN(grown, (size_t)PL_NONE - 1);
    size_t size;
    if (grown < needed || pl_multiply_overflows(grown, item_size, &size))
        return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = pl_noted(realloc(items, size));
    if (!items)
        return false;
    pl_prefer_huge_pages(items, size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool pl_vector_set_count(void *items_address, size_t *count, size_t *capacity, size_t new_count,
                         size_t item_size)
{
    if (new_count > *capacity && !pl_vector_grow(items_address, capacity, new_count, item_size))
        return false;
    if (new_count > *count) {
        char *items;
        memcpy(&items, items_address, sizeof items);
        memset(items + *count * item_size, 0, (new_count - *count) * item_size);
    }
    *count = new_count;
    return true;
}

int pl_compare_leading_u64(const void *left, const void *right)
{
    return PL_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}
