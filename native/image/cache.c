/* An entry is some bytes followed by their CRC-32. It is named after the format's version,
 * the debug file's identity and the section, and appears by a rename, so writers cannot collide. */
#include "image/cache.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "base/cache_folder.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/text.h"
#include "pathline/common.h"

enum {
    FORMAT_VERSION = 1,
    SMALLEST_SECTION = 1 << 20,
    DEFAULT_LIMIT_MB = 4096,
    CHECK_STEP = 8 << 20,
};

static const char CONTENTS[] = "contents";
static const char FOLDER[] = "sections";

/* The build-id alone would not do: dwz and strip change a file and keep it. A compressed section's
 * last bytes hold the checksum of its contents, so copies of the file match. For a plain section
 * the file's time stands in for that, but not for code, whose memo has checksums for keys. */
static uint64_t identity_of(const struct pl_elf *elf, const struct pl_elf_section *section)
{
    enum {
        TAIL_SIZE = 4096
    };
    uint64_t tail_size = PL_MIN(section->size, (uint64_t)TAIL_SIZE);
    struct pl_cursor file =
        pl_cursor_at(elf->bytes, section->file_offset + section->size - tail_size);
    struct pl_bytes tail = pl_cursor_bytes(&file, tail_size);
    bool needs_time = !(section->flags & (SHF_COMPRESSED | SHF_EXECINSTR));
    uint64_t facts[] = {pl_hash_bytes(tail.data, tail.size), section->size,
                        needs_time ? elf->info.modified_ns : 0};
    return pl_hash_bytes(facts, sizeof facts);
}

/* What is worked out from one debug section depends on the others too, and on the release. */
static uint64_t identity_of_derived(const struct pl_elf *elf, const struct pl_elf_section *section)
{
    uint64_t identity = pl_hash_bytes(PL_VERSION, strlen(PL_VERSION)) ^ identity_of(elf, section);
    for (size_t i = 0; i < elf->sections.count && !(section->flags & SHF_EXECINSTR); i++) {
        const struct pl_elf_section *other = &elf->sections.items[i];
        if (strstr(other->name, "debug_"))
            identity = pl_hash_u64(identity) ^ identity_of(elf, other);
    }
    return identity;
}

static char *entry_name(const struct pl_elf *elf, const struct pl_elf_section *section,
                        const char *kind)
{
    if (!section || !elf->build_id.size || elf->is_object)
        return NULL;
    char id[PL_BUILD_ID_TEXT_SIZE];
    return pl_format(
        "%s-%" PRIx64 "-%016" PRIx64 "-%s", pl_build_id_format(&elf->build_id, id), section->size,
        kind == CONTENTS ? identity_of(elf, section) : identity_of_derived(elf, section), kind);
}

static char *entry_path(const char *name)
{
    PL_AUTO_FREE char *folder = pl_cache_folder(FOLDER);
    return folder && name ? pl_format("%s/%d-%s", folder, FORMAT_VERSION, name) : NULL;
}

/* Gives the pages back as it goes, since an analysis reads only a few of them again. */
static bool is_whole(struct pl_bytes entry)
{
    if (entry.size <= sizeof(uint32_t))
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

struct pl_bytes pl_cache_load_named(const char *name, struct pl_bytes *mapping)
{
    PL_AUTO_FREE char *path = entry_path(name);
    PL_AUTO_CLOSE int fd = -1;
    struct pl_bytes entry;
    if (!path || !pl_succeeded(pl_file_open(path, &fd)) ||
        !pl_succeeded(pl_file_map(fd, path, &entry)))
        return (struct pl_bytes){0};
    if (!is_whole(entry)) {
        pl_file_unmap(&entry);
        return (struct pl_bytes){0};
    }
    pl_file_touch(fd);
    *mapping = entry;
    return (struct pl_bytes){entry.data, entry.size - sizeof(uint32_t)};
}

struct pl_bytes pl_cache_load_derived(const struct pl_elf *elf,
                                      const struct pl_elf_section *section, const char *kind,
                                      struct pl_bytes *mapping)
{
    PL_AUTO_FREE char *name = entry_name(elf, section, kind);
    return pl_cache_load_named(name, mapping);
}

bool pl_cache_load(const struct pl_elf *elf, struct pl_elf_section *section)
{
    if (!section || section->unpacked.data || !(section->flags & SHF_COMPRESSED))
        return false;
    section->unpacked = pl_cache_load_derived(elf, section, CONTENTS, &section->cached);
    return section->unpacked.size;
}

static uint64_t size_limit(void)
{
    const char *setting = getenv("PATHLINE_CACHE_MB");
    uint64_t megabytes = setting && *setting ? strtoull(setting, NULL, 10) : DEFAULT_LIMIT_MB;
    return PL_MIN(megabytes, (uint64_t)UINT32_MAX) << 20;
}

static void store(const char *name, struct pl_bytes start, struct pl_bytes rest)
{
    uint32_t checksum = 0;
    uint64_t size = start.size + rest.size + sizeof checksum;
    uint64_t limit = size_limit();
    PL_AUTO_FREE char *folder = pl_cache_folder(FOLDER);
    PL_AUTO_FREE char *path = entry_path(name);
    if (size > limit || !folder || !path || !pl_succeeded(pl_folder_create(folder)))
        return;
    pl_cache_folder_trim(folder, limit - size);
    struct pl_bytes parts[] = {start, rest, {(const uint8_t *)&checksum, sizeof checksum}};
    for (size_t i = 0; i < PL_COUNT_OF(parts) - 1; i++) {
        if (parts[i].size)
            checksum = libdeflate_crc32(checksum, parts[i].data, parts[i].size);
    }
    pl_error_destroy(pl_file_store_parts(path, parts, PL_COUNT_OF(parts)));
}

void pl_cache_store_named(const char *name, struct pl_bytes contents)
{
    store(name, contents, (struct pl_bytes){0});
}

void pl_cache_store_derived(const struct pl_elf *elf, const struct pl_elf_section *section,
                            const char *kind, struct pl_bytes start, struct pl_bytes rest)
{
    PL_AUTO_FREE char *name = entry_name(elf, section, kind);
    if (!pl_elf_has_changed(elf))
        store(name, start, rest);
}

void pl_cache_store(const struct pl_elf *elf, const struct pl_elf_section *section)
{
    if (section && (section->flags & SHF_COMPRESSED) && !section->cached.size &&
        section->unpacked.size >= SMALLEST_SECTION)
        pl_cache_store_derived(elf, section, CONTENTS, section->unpacked, (struct pl_bytes){0});
}
