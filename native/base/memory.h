/* Large allocations, and arenas whose allocations are all freed together. */
#ifndef PL_BASE_MEMORY_H
#define PL_BASE_MEMORY_H

#include "base/compiler.h"

/* malloc for memory that is about to be filled whole. It asks for huge pages, because page faults
 * otherwise cost as much as the filling. */
void *pl_allocate_bulk(size_t size);

/* Zeroed, an arena is empty. Its functions return null when memory runs out. */
struct pl_arena {
    struct pl_arena_block *newest;
    size_t used;
};

void pl_arena_deinit(struct pl_arena *arena);
/* Takes over all that `other` has allocated, and leaves it empty. */
void pl_arena_adopt(struct pl_arena *arena, struct pl_arena *other);
#define PL_AUTO_ARENA PL_CLEANUP(pl_arena_deinit)

/* `count` zeroed items, aligned to 8 bytes. */
void *pl_arena_allocate(struct pl_arena *arena, size_t count, size_t item_size);
/* A copy with a terminator after it. */
char *pl_arena_copy(struct pl_arena *arena, const void *data, size_t size);
char *pl_arena_string(struct pl_arena *arena, const char *text);
char *pl_arena_format(struct pl_arena *arena, const char *format, ...) PL_PRINTF(2, 3);

#endif
