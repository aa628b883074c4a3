/* A stable merge sort, by the 64-bit key that each item starts with, of the runs that it finds. */
#include <string.h>

#include "base/vector.h"

static inline uint64_t key_of(const char *item)
{
    uint64_t key;
    memcpy(&key, item, sizeof key);
    return key;
}

static const char *end_of_run(const char *item, const char *end, size_t size)
{
    if (item == end)
        return end;
    for (item += size; item < end && key_of(item - size) <= key_of(item);)
        item += size;
    return item;
}

static void merge(const char *left, const char *middle, const char *end, size_t size, char *place)
{
    const char *right = middle;
    while (left < middle && right < end) {
        bool takes_right = key_of(right) < key_of(left);
        const char *item = takes_right ? right : left;
        /* The key aligns every item to whole words, and this beats a call to memcpy. */
        for (size_t i = 0; i < size; i += sizeof(uint32_t))
            memcpy(place + i, item + i, sizeof(uint32_t));
        place += size;
        right += takes_right ? size : 0;
        left += takes_right ? 0 : size;
    }
    memcpy(place, left, (size_t)(middle - left));
    memcpy(place + (middle - left), right, (size_t)(end - right));
}

void pl_sort_by_key(void *items, size_t count, size_t item_size)
{
    size_t total = count * item_size;
    char *from = items;
    if (count < 2 || end_of_run(from, from + total, item_size) == from + total)
        return;
    PL_AUTO_FREE char *scratch = malloc(total);
    if (!scratch) {
        qsort(items, count, item_size, pl_compare_leading_u64);
        return;
    }
    char *to = scratch;
    for (size_t runs = 0; runs != 1;) {
        runs = 0;
        for (const char *left = from; left < from + total; runs++) {
            const char *middle = end_of_run(left, from + total, item_size);
            const char *end = end_of_run(middle, from + total, item_size);
            merge(left, middle, end, item_size, to + (left - from));
            left = end;
        }
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, total);
}
