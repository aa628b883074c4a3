#include "base/cache_folder.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/vector.h"

struct entry {
    uint64_t used_ns;
    uint64_t size;
    const char *path;
};

struct listing {
    struct pl_arena arena;
    PL_VECTOR(struct entry) entries;
    uint64_t size;
};

char *pl_cache_folder(const char *name)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (caches && *caches == '/')
        return pl_format("%s/pathline/%s", caches, name);
    return home && *home ? pl_format("%s/.cache/pathline/%s", home, name) : NULL;
}

static struct pl_error *list_entry(void *context, const char *path, const struct pl_file_info *info)
{
    struct listing *listing = context;
    struct entry entry = {info->modified_ns, info->size, pl_arena_string(&listing->arena, path)};
    PL_TRY_ALLOC(entry.path && pl_vector_push(&listing->entries, entry));
    listing->size += entry.size;
    return NULL;
}

void pl_cache_folder_trim(const char *folder, uint64_t bytes)
{
    struct listing listing = {0};
    pl_error_destroy(pl_folder_walk(folder, 0, list_entry, &listing));
    pl_vector_sort(&listing.entries, pl_compare_leading_u64);
    for (size_t i = 0; i < listing.entries.count && listing.size > bytes; i++) {
        pl_file_remove(listing.entries.items[i].path);
        listing.size -= listing.entries.items[i].size;
    }
    pl_vector_deinit(&listing.entries);
    pl_arena_deinit(&listing.arena);
}
