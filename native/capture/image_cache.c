/* Keeps fetched images under $XDG_CACHE_HOME/pathline/fetched. */
#include "capture/image_cache.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cache_folder.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "wire/store.h"

static const char FOLDER[] = "fetched";
static const uint64_t CACHE_SIZE = UINT64_C(2) << 30;

/* The size is part of the name, because stripping a file leaves its build-id. */
static char *cache_path(const struct pl_file_note *note)
{
    PL_AUTO_FREE char *folder = pl_cache_folder(FOLDER);
    if (!folder || !note->build_id.size || note->copy[strspn(note->copy, "0123456789abcdef")] ||
        !pl_succeeded(pl_folder_create(folder)))
        return NULL;
    return pl_format("%s/%s-%" PRIu64, folder, note->copy, note->size);
}

static bool link_or_copy(const char *from, const char *to, uint64_t size)
{
    if (pl_path_info(from).size != size)
        return false;
    pl_file_remove(to); /* rather than write to it, since other captures may share it */
    if (link(from, to) == 0)
        return true;
    PL_AUTO_CLOSE int from_fd = -1;
    PL_AUTO_CLOSE int to_fd = -1;
    if (pl_succeeded(pl_file_open(from, &from_fd)) &&
        pl_succeeded(pl_file_create(to, false, &to_fd)) &&
        pl_succeeded(pl_file_copy(from_fd, from, to_fd, to)))
        return true;
    if (to_fd >= 0)
        pl_file_remove(to);
    return false;
}

static char *checksum_path(const char *cached)
{
    return cached ? pl_format("%s.checksum", cached) : NULL;
}

/* Damage to one capture's copy reaches the cache through their link, and must go no further. */
static bool is_sound(const char *cached, const char *checksum_file)
{
    uint64_t checksum;
    PL_AUTO_BUFFER struct pl_buffer stored = {0};
    return pl_succeeded(pl_file_load(checksum_file, sizeof checksum, &stored)) &&
           stored.size == sizeof checksum &&
           pl_succeeded(pl_copy_checksum(cached, libdeflate_crc32, &checksum)) &&
           memcmp(stored.data, &checksum, sizeof checksum) == 0;
}

bool pl_image_cache_supply(const struct pl_file_note *offer, const char *capture)
{
    PL_AUTO_FREE char *cached = cache_path(offer);
    PL_AUTO_FREE char *checksum_file = checksum_path(cached);
    PL_AUTO_FREE char *kept = pl_capture_file_path(capture, offer->copy);
    if (!checksum_file || !kept)
        return false;
    if (!is_sound(cached, checksum_file)) {
        pl_file_remove(checksum_file);
        return false;
    }
    utimensat(-1, cached, NULL, 0);
    utimensat(-1, checksum_file, NULL, 0);
    return link_or_copy(cached, kept, offer->size);
}

void pl_image_cache_keep(struct pl_image_cache *cache, const struct pl_file_note *note,
                         const char *capture)
{
    PL_AUTO_FREE char *cached = cache_path(note);
    PL_AUTO_FREE char *checksum_file = checksum_path(cached);
    PL_AUTO_FREE char *kept = pl_capture_file_path(capture, note->copy);
    uint64_t checksum;
    if (!checksum_file || !kept || pl_path_info(checksum_file).kind != PL_FILE_ABSENT ||
        !pl_succeeded(pl_copy_checksum(kept, libdeflate_crc32, &checksum)) ||
        !link_or_copy(kept, cached, note->size))
        return;
    cache->has_grown = true;
    pl_error_destroy(pl_file_store(checksum_file,
                                   (struct pl_bytes){(const uint8_t *)&checksum, sizeof checksum}));
}

void pl_image_cache_deinit(struct pl_image_cache *cache)
{
    PL_AUTO_FREE char *folder = cache->has_grown ? pl_cache_folder(FOLDER) : NULL;
    if (folder)
        pl_cache_folder_trim(folder, CACHE_SIZE);
    cache->has_grown = false;
}
