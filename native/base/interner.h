/* Numbers distinct strings, or any byte keys, from 0 in order of arrival. Zeroed, it is empty. */
#ifndef PL_BASE_INTERNER_H
#define PL_BASE_INTERNER_H

#include "base/map.h"
#include "base/memory.h"
#include "base/vector.h"

struct pl_interner {
    PL_VECTOR(struct pl_bytes) keys;
    struct pl_map ids_by_hash;
    struct pl_arena arena;
};

void pl_interner_deinit(struct pl_interner *interner);
#define PL_AUTO_INTERNER PL_CLEANUP(pl_interner_deinit)

/* The key's id; PL_NONE when memory runs out. */
uint32_t pl_intern_bytes(struct pl_interner *interner, const void *data, size_t size);
uint32_t pl_intern(struct pl_interner *interner, const char *text);
/* PL_NONE when the string was never interned. */
uint32_t pl_interner_find(const struct pl_interner *interner, const char *text);

/* Stays valid, and in place, as long as the interner. */
static inline const char *pl_interned(const struct pl_interner *interner, uint32_t id)
{
    return (const char *)interner->keys.items[id].data;
}

#endif
