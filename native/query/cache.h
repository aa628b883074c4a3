/* Keeps what queries derive from a report, so that panes which share a selection share the work.
 * A value never changes once it is built. The least recently used are dropped. */
#ifndef PL_QUERY_CACHE_H
#define PL_QUERY_CACHE_H

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "base/vector.h"

struct pl_cached {
    struct pl_arena arena; /* owns the value */
    const void *value;
    size_t bytes; /* roughly what it takes */
};

struct pl_cache_entry;

struct pl_cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    PL_VECTOR(struct pl_cache_entry *) entries;
    uint64_t clock;
};

void pl_cache_init(struct pl_cache *cache);
void pl_cache_deinit(struct pl_cache *cache);

typedef struct pl_error *pl_cache_builder(void *context, struct pl_cached *cached);

/* Finds the value for `key`, waits for the thread that is building it, or builds it. It stays
 * until the entry is released. */
struct pl_error *pl_cache_acquire(struct pl_cache *cache, struct pl_bytes key,
                                  pl_cache_builder *build, void *context, struct pl_cancel *cancel,
                                  struct pl_cache_entry **entry);
void pl_cache_release(struct pl_cache *cache, struct pl_cache_entry *entry);
const void *pl_cache_value(const struct pl_cache_entry *entry);

#endif
