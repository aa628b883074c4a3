/* Answers a query from DWARF, with one walk of each unit that holds one of its addresses. */
#ifndef PL_IMAGE_DWARF_RESOLVE_H
#define PL_IMAGE_DWARF_RESOLVE_H

#include "base/thread.h"
#include "image/dwarf/unit_index.h"

struct pl_dwarf_input {
    const char *subject; /* what to blame for a crash */
    struct pl_elf *elf;
    bool uses_cache;
    struct pl_pool *pool;
    struct pl_elf *supplement; /* from dwz, or null */
    struct pl_elf *package;    /* a .dwp, or null */
    /* Allocates the path of place number `attempt` to look for a .dwo in, or returns null when
     * there are no more. Called from any thread. */
    char *(*split_path)(void *context, const char *folder, const char *name, unsigned attempt);
    void *context;

    struct pl_unit_index index;
    struct pl_memo functions; /* for each unit, where the entries of its functions lie */
    struct pl_memo lines;     /* for each unit, where its line program can be taken up */
    struct pl_memo names;
    struct pl_job_group unpacking;
    struct pl_job_group preparing; /* the index and the memos, after unpacking */
    struct pl_job_group building;
    struct pl_job_group remembering;
    struct pl_job_group caching;
    struct pl_job_group releasing;
    bool is_released;
    const struct pl_debug_query *query;
    struct pl_debug_answer *answer; /* between a beginning and its end */
};

/* Starts decompressing the sections that will be needed, and then indexing and caching them. */
void pl_dwarf_prefetch(struct pl_dwarf_input *input, struct pl_pool *pool);
/* Whether a beginning would not have to wait for that. */
bool pl_dwarf_is_ready(struct pl_dwarf_input *input);
/* Starts filling in the answer. The end must follow, even after an error. */
struct pl_error *pl_dwarf_begin(struct pl_dwarf_input *input, const struct pl_debug_query *query,
                                struct pl_debug_answer *answer);
/* Waits for the answer. */
struct pl_error *pl_dwarf_end(struct pl_dwarf_input *input);
/* Starts freeing the decompressed sections, and with them the names in the answer. Call it before
 * freeing the answer. */
void pl_dwarf_release(struct pl_dwarf_input *input);
/* Waits for all that was started. */
void pl_dwarf_settle(struct pl_dwarf_input *input);

#endif
