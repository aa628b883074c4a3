/* An entry is a section's bytes followed by their CRC-32. It is named after the format's version,
 * the debug file's identity and the section, and appears by a rename, so writers cannot collide. */
#include "image/cache.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "base/cursor.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    FORMAT_VERSION = 1,
    SMALLEST_ENTRY = 1 << 20,
    DEFAULT_LIMIT_MB = 4096,
    CHECK_STEP = 8 << 20,
};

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

static char *cache_folder(void)
{
    const char *root = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (root && root[0] == '/')
        return pl_format("%s/pathline/sections", root);
    return home && *home ? pl_format("%s/.cache/pathline/sections", home) : NULL;
}

/* The build-id alone would not do: dwz and strip change a file and keep it. The section's last
 * bytes hold the checksum of its contents. The file's time is left out, so that copies match. */
static char *entry_path(const struct pl_elf *elf, const struct pl_elf_section *section)
{
    enum {
        TAIL_SIZE = 4096
    };
    struct pl_cursor file =
        pl_cursor_at(elf->bytes, section->file_offset + section->size -
                                     PL_MIN(section->size, (uint64_t)TAIL_SIZE));
    struct pl_bytes tail = pl_cursor_bytes(&file, PL_MIN(section->size, (uint64_t)TAIL_SIZE));
    PL_AUTO_FREE char *folder = cache_folder();
    if (!folder || !elf->build_id.size || elf->is_object || !(section->flags & SHF_COMPRESSED))
        return NULL;
    char id[PL_BUILD_ID_TEXT_SIZE];
    return pl_format("%s/%d-%s-%" PRIx64 "-%016" PRIx64, folder, FORMAT_VERSION,
                     pl_build_id_format(&elf->build_id, id), section->size,
                     pl_hash_bytes(tail.data, tail.size));
}

/* Gives the pages back as it goes, since an analysis reads only a few of them again. */
static bool is_whole(struct pl_bytes entry)
{
    if (entry.size < SMALLEST_ENTRY)
        return false;
    struct pl_cursor rest = pl_cursor_of(entry);
    uint32_t checksum = 0;
    while (pl_cursor_left(&rest) > sizeof checksum) {
        struct pl_bytes step = pl_cursor_bytes(
            &rest, PL_MIN(pl_cursor_left(&rest) - sizeof checksum, (size_t)CHECK_STEP));
        checksum = libdeflate_crc32(checksum, step.data, step.size);
        pl_file_release_pages(step);
    }
    return pl_cursor_u32(&rest) == checksum;
}

bool pl_cache_load(const struct pl_elf *elf, struct pl_elf_section *section)
{
    PL_AUTO_FREE char *path = section && !section->unpacked.data ? entry_path(elf, section) : NULL;
    PL_AUTO_CLOSE int fd = -1;
    struct pl_bytes entry;
    if (!path || !pl_succeeded(pl_file_open(path, &fd)) ||
        !pl_succeeded(pl_file_map(fd, path, &entry)))
        return false;
    if (!is_whole(entry)) {
        pl_file_unmap(&entry);
        return false;
    }
    pl_file_touch(fd);
    section->cached = entry;
    section->unpacked = (struct pl_bytes){entry.data, entry.size - sizeof(uint32_t)};
    return true;
}

static struct pl_error *list_entry(void *context, const char *path, const struct pl_file_info *info)
{
    struct listing *listing = context;
    struct entry entry = {info->modified_ns, info->size, pl_arena_string(&listing->arena, path)};
    PL_TRY_ALLOC(entry.path && pl_vector_push(&listing->entries, entry));
    listing->size += entry.size;
    return NULL;
}

static void make_room(const char *folder, uint64_t limit)
{
    struct listing listing = {0};
    pl_error_destroy(pl_folder_walk(folder, 0, list_entry, &listing));
    pl_vector_sort_by_key(&listing.entries);
    for (size_t i = 0; i < listing.entries.count && listing.size > limit; i++) {
        pl_file_remove(listing.entries.items[i].path);
        listing.size -= listing.entries.items[i].size;
    }
    pl_vector_deinit(&listing.entries);
    pl_arena_deinit(&listing.arena);
}

static uint64_t size_limit(void)
{
    const char *setting = getenv("PATHLINE_CACHE_MB");
    uint64_t megabytes = setting && *setting ? strtoull(setting, NULL, 10) : DEFAULT_LIMIT_MB;
    return PL_MIN(megabytes, (uint64_t)UINT32_MAX) << 20;
}

void pl_cache_store(const struct pl_elf *elf, const struct pl_elf_section *section)
{
    uint32_t checksum;
    uint64_t limit = size_limit();
    if (!section || section->cached.size || section->unpacked.size < SMALLEST_ENTRY ||
        section->unpacked.size + sizeof checksum > limit)
        return;
    PL_AUTO_FREE char *folder = cache_folder();
    PL_AUTO_FREE char *path = entry_path(elf, section);
    if (!folder || !path || pl_elf_has_changed(elf) || !pl_succeeded(pl_folder_create(folder)))
        return;
    make_room(folder, limit - section->unpacked.size - sizeof checksum);
    checksum = libdeflate_crc32(0, section->unpacked.data, section->unpacked.size);
    struct pl_bytes parts[] = {section->unpacked, {(const uint8_t *)&checksum, sizeof checksum}};
    pl_error_destroy(pl_file_store_parts(path, parts, PL_COUNT_OF(parts)));
}
