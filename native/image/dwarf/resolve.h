/* Answers a query from DWARF, with one walk of each unit that holds one of its addresses. */
#ifndef PL_IMAGE_DWARF_RESOLVE_H
#define PL_IMAGE_DWARF_RESOLVE_H

#include "base/thread.h"
#include "image/debug_info.h"
#include "image/elf_file.h"

struct pl_dwarf_input {
    const char *subject; /* what to blame for a crash */
    struct pl_elf *elf;
    bool uses_cache;
    struct pl_elf *supplement; /* from dwz, or null */
    struct pl_elf *package;    /* a .dwp, or null */
    /* Allocates the path of place number `attempt` to look for a .dwo in, or returns null when
     * there are no more. Called from any thread. */
    char *(*split_path)(void *context, const char *folder, const char *name, unsigned attempt);
    void *context;
};

/* Starts decompressing the sections that will be needed. Wait for `group` before resolving. */
void pl_dwarf_prefetch(struct pl_dwarf_input *input, struct pl_pool *pool,
                       struct pl_job_group *group);
struct pl_error *pl_dwarf_resolve(const struct pl_dwarf_input *input, struct pl_pool *pool,
                                  const struct pl_debug_query *query,
                                  struct pl_debug_answer *answer);
/* Starts putting the decompressed sections into the cache, and then frees them. */
void pl_dwarf_release(struct pl_dwarf_input *input, struct pl_pool *pool,
                      struct pl_job_group *group);

#endif
