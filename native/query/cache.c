/* The cache of derived values. */
#include "query/cache.h"

#include <string.h>

#include "base/api.h"
#include "base/clock.h"

enum {
    MAX_ENTRIES = 256,
    MAX_BYTES = 384 << 20,
    CANCEL_POLL_MS = 20,
};

struct pl_cache_entry {
    struct pl_cached cached;
    struct pl_bytes key;
    uint64_t last_use;
    size_t users;
    bool is_built;
};

void pl_cache_init(struct pl_cache *cache)
{
    *cache =
        (struct pl_cache){.lock = PTHREAD_MUTEX_INITIALIZER, .built = PTHREAD_COND_INITIALIZER};
}

static void remove_entry(struct pl_cache *cache, struct pl_cache_entry *entry)
{
    size_t index = 0;
    while (cache->entries.items[index] != entry)
        index++;
    cache->entries.items[index] = cache->entries.items[--cache->entries.count];
    pl_arena_deinit(&entry->cached.arena);
    free(entry);
}

void pl_cache_deinit(struct pl_cache *cache)
{
    while (cache->entries.count)
        remove_entry(cache, cache->entries.items[0]);
    pl_vector_deinit(&cache->entries);
    pthread_cond_destroy(&cache->built);
    pthread_mutex_destroy(&cache->lock);
}

static struct pl_cache_entry *find_entry(const struct pl_cache *cache, struct pl_bytes key)
{
    for (size_t index = 0; index < cache->entries.count; index++) {
        struct pl_cache_entry *entry = cache->entries.items[index];
        if (entry->key.size == key.size && memcmp(entry->key.data, key.data, key.size) == 0)
            return entry;
    }
    return NULL;
}

static void make_room(struct pl_cache *cache)
{
    for (;;) {
        struct pl_cache_entry *oldest = NULL;
        size_t bytes = 0;
        for (size_t index = 0; index < cache->entries.count; index++) {
            struct pl_cache_entry *entry = cache->entries.items[index];
            bytes += entry->is_built ? entry->cached.bytes : 0;
            if (!entry->users && (!oldest || entry->last_use < oldest->last_use))
                oldest = entry;
        }
        if (!oldest || (bytes <= MAX_BYTES && cache->entries.count < MAX_ENTRIES))
            return;
        remove_entry(cache, oldest);
    }
}

static struct pl_cache_entry *add_entry(struct pl_cache *cache, struct pl_bytes key)
{
    make_room(cache);
    struct pl_cache_entry *entry = calloc(1, sizeof *entry + key.size);
    if (!entry || !pl_vector_push(&cache->entries, entry)) {
        free(entry);
        return NULL;
    }
    entry->key = (struct pl_bytes){memcpy(entry + 1, key.data, key.size), key.size};
    return entry;
}

/* An entry that comes back unbuilt is the caller's to build. */
static struct pl_error *claim(struct pl_cache *cache, struct pl_bytes key, struct pl_cancel *cancel,
                              struct pl_cache_entry **claimed)
{
    PL_LOCK(&cache->lock);
    struct pl_cache_entry *entry;
    while ((entry = find_entry(cache, key)) && !entry->is_built) {
        PL_TRY(pl_cancel_check(cancel));
        uint64_t until_ns = pl_clock_wall_ns() + CANCEL_POLL_MS * PL_NS_PER_MS;
        struct timespec until = {(time_t)(until_ns / PL_NS_PER_SECOND),
                                 (long)(until_ns % PL_NS_PER_SECOND)};
        pthread_cond_timedwait(&cache->built, &cache->lock, &until);
    }
    if (!entry)
        entry = add_entry(cache, key);
    PL_TRY_ALLOC(entry);
    entry->users++;
    entry->last_use = ++cache->clock;
    *claimed = entry;
    return NULL;
}

struct pl_error *pl_cache_acquire(struct pl_cache *cache, struct pl_bytes key,
                                  pl_cache_builder *build, void *context, struct pl_cancel *cancel,
                                  struct pl_cache_entry **entry)
{
    struct pl_cache_entry *claimed = NULL;
    struct pl_error *refusal = claim(cache, key, cancel, &claimed);
    if (!claimed)
        return refusal;
    if (!claimed->is_built) {
        struct pl_error *error = build(context, &claimed->cached);
        PL_LOCK(&cache->lock);
        pthread_cond_broadcast(&cache->built);
        if (error) {
            remove_entry(cache, claimed);
            return error;
        }
        claimed->is_built = true;
    }
    *entry = claimed;
    return NULL;
}

void pl_cache_release(struct pl_cache *cache, struct pl_cache_entry *entry)
{
    PL_LOCK(&cache->lock);
    entry->users--;
}

const void *pl_cache_value(const struct pl_cache_entry *entry)
{
    return entry->cached.value;
}
