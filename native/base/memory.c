/* Large allocations and arenas. */
#include "base/memory.h"

#include "base/error.h"
#include "base/huge_pages.h"
#include "base/text.h"

enum {
    FIRST_BLOCK_SIZE = 1 << 10,
#ifdef PL_SANITIZED
    LARGEST_BLOCK_SIZE = 0, /* each allocation has a block of its own, so that an overrun shows */
#else
    LARGEST_BLOCK_SIZE = 8 << 20,
#endif
    ALIGNMENT = 8,
};

struct pl_arena_block {
    struct pl_arena_block *older;
    size_t size;
    _Alignas(ALIGNMENT) uint8_t data[];
};

void *pl_allocate_bulk(size_t size)
{
    if (size < PL_HUGE_PAGE_SIZE)
        return pl_noted(malloc(size ? size : 1));
    void *memory;
    if (posix_memalign(&memory, PL_HUGE_PAGE_SIZE, size) != 0)
        return pl_noted(NULL);
    pl_prefer_huge_pages(memory, size);
    return memory;
}

void pl_arena_deinit(struct pl_arena *arena)
{
    while (arena->newest) {
        struct pl_arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    arena->used = 0;
}

void pl_arena_adopt(struct pl_arena *arena, struct pl_arena *other)
{
    if (!other->newest)
        return;
    struct pl_arena_block *oldest = other->newest;
    while (oldest->older)
        oldest = oldest->older;
    oldest->older = arena->newest;
    *arena = *other;
    *other = (struct pl_arena){0};
}

void *pl_arena_allocate(struct pl_arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (pl_multiply_overflows(count, item_size, &size) || size > SIZE_MAX / 2)
        return NULL;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || size > arena->newest->size - arena->used) {
        size_t block_size = arena->newest ? arena->newest->size * 2 : FIRST_BLOCK_SIZE;
        block_size = PL_MAX(size, PL_MIN(block_size, (size_t)LARGEST_BLOCK_SIZE));
        struct pl_arena_block *block = pl_noted(calloc(1, sizeof *block + block_size));
        if (!block)
            return NULL;
        pl_prefer_huge_pages(block, sizeof *block + block_size);
        block->older = arena->newest;
        block->size = block_size;
        *arena = (struct pl_arena){.newest = block};
    }
    arena->used += size;
    return arena->newest->data + arena->used - size;
}

char *pl_arena_copy(struct pl_arena *arena, const void *data, size_t size)
{
    char *copy = pl_arena_allocate(arena, size + 1, 1);
    if (copy && size)
        memcpy(copy, data, size);
    return copy;
}

char *pl_arena_string(struct pl_arena *arena, const char *text)
{
    return pl_arena_copy(arena, text, strlen(text));
}

char *pl_arena_format(struct pl_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *text = pl_format_list(format, arguments);
    va_end(arguments);
    return text ? pl_arena_string(arena, text) : NULL;
}
