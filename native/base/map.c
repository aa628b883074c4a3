/* Growing a map, and hashing. */
#include "base/map.h"

#include <string.h>

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 16,
    HASH_LANES = 4,
};

void pl_map_deinit(struct pl_map *map)
{
    free(map->slots);
    *map = (struct pl_map){0};
}

void pl_map_clear(struct pl_map *map)
{
    if (map->slots)
        memset(map->slots, 0xff, (map->mask + 1) * sizeof *map->slots);
    map->count = 0;
}

bool pl_map_grow(struct pl_map *map)
{
    size_t capacity = map->slots ? (map->mask + 1) * 2 : FIRST_CAPACITY;
    size_t size;
    if (pl_multiply_overflows(capacity, sizeof *map->slots, &size))
        return false;
    struct pl_map grown = {.slots = pl_allocate_bulk(size), .mask = capacity - 1};
    if (!grown.slots)
        return false;
    pl_map_clear(&grown);
    for (size_t i = 0; map->slots && i <= map->mask; i++) {
        const struct pl_map_slot *slot = &map->slots[i];
        if (slot->value != PL_NONE)
            *pl_map_probe(&grown, pl_pair(slot->key_high, slot->key_low)) = *slot;
    }
    grown.count = map->count;
    free(map->slots);
    *map = grown;
    return true;
}

uint64_t pl_hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t hash = pl_hash_u64(size);
    /* Each step waits for a multiplication, so a long key is taken in several lanes at once. */
    uint64_t words[HASH_LANES];
    if (size >= 2 * sizeof words) {
        uint64_t lanes[HASH_LANES] = {0};
        for (; size >= sizeof words; size -= sizeof words, bytes += sizeof words) {
            memcpy(words, bytes, sizeof words);
            for (size_t i = 0; i < HASH_LANES; i++)
                lanes[i] = pl_hash_u64(lanes[i] ^ words[i]);
        }
        for (size_t i = 0; i < HASH_LANES; i++)
            hash = pl_hash_u64(hash ^ lanes[i]);
    }
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = pl_hash_u64(hash ^ word);
    }
    word = 0;
    if (size)
        memcpy(&word, bytes, size);
    return pl_hash_u64(hash ^ word);
}
