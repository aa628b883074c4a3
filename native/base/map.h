/* An open-addressing map from 64-bit keys to 32-bit ids. Zeroed, it is empty. It cannot be walked,
 * so that no output depends on hash order. */
#ifndef PL_BASE_MAP_H
#define PL_BASE_MAP_H

#include "base/compiler.h"

/* Split so that a slot takes 12 bytes. */
struct pl_map_slot {
    uint32_t key_low;
    uint32_t key_high;
    uint32_t value; /* PL_NONE marks a free slot */
};

struct pl_map {
    struct pl_map_slot *slots;
    size_t mask;
    size_t count;
};

void pl_map_deinit(struct pl_map *map);
#define PL_AUTO_MAP PL_CLEANUP(pl_map_deinit)

/* Empties the map and keeps its memory. */
void pl_map_clear(struct pl_map *map);
PL_MUST_CHECK bool pl_map_grow(struct pl_map *map);
uint64_t pl_hash_bytes(const void *data, size_t size);

static inline uint64_t pl_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t pl_hash_u64(uint64_t key)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    key = (key ^ key >> 32) * golden_ratio;
    return key ^ key >> 32;
}

/* Where the search for a key begins, in a map that has slots. */
static inline const struct pl_map_slot *pl_map_home(const struct pl_map *map, uint64_t key)
{
    return &map->slots[(size_t)pl_hash_u64(key) & map->mask];
}

static inline struct pl_map_slot *pl_map_probe(const struct pl_map *map, uint64_t key)
{
    for (size_t index = (size_t)pl_hash_u64(key);; index++) {
        struct pl_map_slot *slot = &map->slots[index & map->mask];
        if (slot->value == PL_NONE || pl_pair(slot->key_high, slot->key_low) == key)
            return slot;
    }
}

/* PL_NONE when the key is absent. */
static inline uint32_t pl_map_get(const struct pl_map *map, uint64_t key)
{
    return map->slots ? pl_map_probe(map, key)->value : PL_NONE;
}

/* Returns the key's slot, which holds `value` if the key is new; null when memory runs out. */
static inline struct pl_map_slot *pl_map_insert(struct pl_map *map, uint64_t key, uint32_t value)
{
    if (PL_UNLIKELY(map->count * 3 >= map->mask * 2) && !pl_map_grow(map))
        return NULL;
    struct pl_map_slot *slot = pl_map_probe(map, key);
    if (slot->value == PL_NONE) {
        *slot = (struct pl_map_slot){(uint32_t)key, (uint32_t)(key >> 32), value};
        map->count++;
    }
    return slot;
}

/* Adds or replaces. `value` is not PL_NONE. */
PL_MUST_CHECK static inline bool pl_map_put(struct pl_map *map, uint64_t key, uint32_t value)
{
    struct pl_map_slot *slot = pl_map_insert(map, key, value);
    if (slot)
        slot->value = value;
    return slot != NULL;
}

#endif
