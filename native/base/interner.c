/* Numbering distinct strings. */
#include "base/interner.h"

#include <string.h>

void pl_interner_deinit(struct pl_interner *interner)
{
    pl_vector_deinit(&interner->keys);
    pl_map_deinit(&interner->ids_by_hash);
    pl_arena_deinit(&interner->arena);
}

/* A key whose hash is taken by another moves on to the next hash value. */
static uint32_t find(const struct pl_interner *interner, const void *data, size_t size,
                     uint64_t *free_hash)
{
    for (uint64_t hash = pl_hash_bytes(data, size);; hash++) {
        uint32_t id = pl_map_get(&interner->ids_by_hash, hash);
        *free_hash = hash;
        if (id == PL_NONE)
            return PL_NONE;
        struct pl_bytes key = interner->keys.items[id];
        if (key.size == size && (size == 0 || memcmp(key.data, data, size) == 0))
            return id;
    }
}

uint32_t pl_intern_bytes(struct pl_interner *interner, const void *data, size_t size)
{
    uint64_t hash;
    uint32_t id = find(interner, data, size, &hash);
    if (id != PL_NONE)
        return id;
    id = (uint32_t)interner->keys.count;
    const char *copy = pl_arena_copy(&interner->arena, data, size);
    if (!copy || !pl_vector_reserve(&interner->keys, id + (size_t)1) ||
        !pl_map_put(&interner->ids_by_hash, hash, id))
        return PL_NONE;
    interner->keys.items[interner->keys.count++] = (struct pl_bytes){(const uint8_t *)copy, size};
    return id;
}

uint32_t pl_intern(struct pl_interner *interner, const char *text)
{
    return pl_intern_bytes(interner, text, strlen(text));
}

uint32_t pl_interner_find(const struct pl_interner *interner, const char *text)
{
    uint64_t hash;
    return find(interner, text, strlen(text), &hash);
}
