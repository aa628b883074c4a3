/* Page faults cost as much as filling the memory does, unless the pages are huge. */
#ifndef PL_BASE_HUGE_PAGES_H
#define PL_BASE_HUGE_PAGES_H

#include <sys/mman.h>

#include "base/compiler.h"

enum {
    PL_HUGE_PAGE_SIZE = 2 << 20
};

/* Asks for them where they fit into an allocation. It covers whole pages at both ends, because a
 * mapping that is split by the advice can no longer be moved by realloc. */
static inline void pl_prefer_huge_pages(void *memory, size_t size)
{
    const size_t smallest_page = 4096;
    size_t before = (uintptr_t)memory % smallest_page;
    if (memory && size >= PL_HUGE_PAGE_SIZE)
        madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}

#endif
