/* A stable sort by the 64-bit key that each item starts with. It merges the runs that it finds, or
 * goes by digits if they are short. */
#include <string.h>

#include "base/vector.h"

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    MOST_RUNS_TO_MERGE = 512,
    LEAST_ITEMS_PER_NEW_ONE = 4,
};

struct ticket {
    uint64_t key;
    size_t index;
};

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

static void sort_by_digit(const struct ticket *from, size_t count, unsigned shift,
                          struct ticket *to)
{
    size_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[from[i].key >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0, sum = 0; digit < DIGITS; digit++) {
        sum += places[digit];
        places[digit] = sum - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

/* False, with nothing done, when memory runs out. */
static bool sort_by_digits(const char *items, size_t count, size_t size, char *sorted)
{
    PL_AUTO_FREE struct ticket *tickets = calloc(count, 2 * sizeof *tickets);
    if (!tickets)
        return false;
    struct ticket *from = tickets;
    struct ticket *to = tickets + count;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        from[i] = (struct ticket){key_of(items + i * size), i};
        varying |= from[i].key ^ from->key;
    }
    while (varying) {
        unsigned shift = pl_lowest_bit(varying);
        sort_by_digit(from, count, shift, to);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        struct ticket *done = to;
        to = from;
        from = done;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(sorted + i * size, items + from[i].index * size, size);
    return true;
}

static size_t count_runs(const char *items, const char *end, size_t size)
{
    size_t runs = 0;
    for (; items < end && runs <= MOST_RUNS_TO_MERGE; runs++)
        items = end_of_run(items, end, size);
    return runs;
}

static void sort_all(void *items, size_t count, size_t item_size)
{
    size_t total = count * item_size;
    char *from = items;
    size_t runs = count < 2 ? 1 : count_runs(from, from + total, item_size);
    if (runs == 1)
        return;
    PL_AUTO_FREE char *scratch = malloc(total);
    if (!scratch) {
        qsort(items, count, item_size, pl_compare_leading_u64);
        return;
    }
    char *to = scratch;
    if (runs > MOST_RUNS_TO_MERGE && sort_by_digits(from, count, item_size, scratch)) {
        from = scratch;
        runs = 1;
    }
    while (runs != 1) {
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

/* Merges from the end, so the part of the first run that stays in place is not touched. False, with
 * nothing done, when memory runs out. */
static bool merge_in_place(const char *start, char *middle, char *end, size_t size)
{
    size_t tail_size = (size_t)(end - middle);
    PL_AUTO_FREE char *tail = malloc(tail_size);
    if (!tail)
        return false;
    memcpy(tail, middle, tail_size);
    for (; tail_size; tail_size -= size) {
        const char *item = tail + tail_size - size;
        char *later = middle;
        while (later > start && key_of(later - size) > key_of(item))
            later -= size;
        if (later < middle)
            memmove(later + tail_size, later, (size_t)(middle - later));
        memcpy(later + tail_size - size, item, size);
        middle = later;
    }
    return true;
}

void pl_sort_by_key(void *items, size_t count, size_t item_size)
{
    if (count < 2)
        return;
    char *start = items;
    char *end = start + count * item_size;
    size_t sorted = (size_t)(end_of_run(start, end, item_size) - start) / item_size;
    if (sorted == count)
        return;
    /* A few items were added to a long sorted list. */
    if (count - sorted <= count / LEAST_ITEMS_PER_NEW_ONE) {
        sort_all(start + sorted * item_size, count - sorted, item_size);
        if (merge_in_place(start, start + sorted * item_size, end, item_size))
            return;
    }
    sort_all(items, count, item_size);
}
