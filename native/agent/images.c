/* Finds, identifies and keeps mapped files. */
#include "agent/images.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/text.h"
#include "pathline/capture.h"

enum {
    MOST_IMAGES = 1 << 16,
    MOST_HELD = 256,
    HEADERS_SIZE = 4096,
    NOTES_SIZE = 2048,
    RECORD_BUILD_ID_SIZE = 20,
    LARGEST_COPY_GIB = 2,
};

enum place {
    PLACE_MAPPING, /* always right, but only for root */
    PLACE_PROGRAM,
    PLACE_ROOT,
    PLACE_PARENT_ROOT,
    PLACE_OWN_ROOT,
    PLACE_COUNT,
};

void pl_mapped_images_deinit(struct pl_mapped_images *images)
{
    for (size_t i = 0; i < images->images.count; i++)
        pl_file_close(&images->images.items[i].fd);
    pl_vector_deinit(&images->images);
    pl_interner_deinit(&images->keys);
    pl_arena_deinit(&images->arena);
}

static int open_regular(const char *path)
{
    if (pl_path_info(path).kind != PL_FILE_REGULAR)
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int pl_open_in_process(uint32_t pid, const char *path)
{
    PL_AUTO_FREE char *inside = pl_format("/proc/%u/root%s", pid, path);
    return inside ? open_regular(inside) : -1;
}

static struct pl_bytes read_part(int fd, uint64_t offset, uint8_t *storage, size_t size)
{
    ssize_t got = pread(fd, storage, size, (off_t)offset);
    return (struct pl_bytes){storage, got > 0 ? (size_t)got : 0};
}

bool pl_read_build_id(int fd, struct pl_build_id *build_id)
{
    uint8_t storage[HEADERS_SIZE];
    struct pl_bytes header = read_part(fd, 0, storage, sizeof(Elf64_Ehdr));
    if (header.size < sizeof(Elf64_Ehdr) || memcmp(header.data, ELFMAG, SELFMAG) != 0)
        return false;
    bool is_64_bit = header.data[EI_CLASS] == ELFCLASS64;
    size_t word = is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
    size_t entry_size = is_64_bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    struct pl_cursor cursor = pl_cursor_at(header, offsetof(Elf64_Ehdr, e_entry) + word);
    uint64_t table_offset = pl_cursor_uint(&cursor, word);
    cursor = pl_cursor_at(header, is_64_bit ? offsetof(Elf64_Ehdr, e_phnum)
                                            : offsetof(Elf32_Ehdr, e_phnum));
    size_t table_size = pl_cursor_u16(&cursor) * entry_size;
    struct pl_cursor table =
        pl_cursor_of(read_part(fd, table_offset, storage, PL_MIN(table_size, sizeof storage)));

    *build_id = (struct pl_build_id){0};
    while (pl_cursor_left(&table) >= entry_size && !build_id->size) {
        struct pl_cursor entry = pl_cursor_sub(&table, entry_size);
        if ((uint32_t)pl_cursor_uint(&entry, word) != PT_NOTE)
            continue;
        uint64_t offset = pl_cursor_uint(&entry, word);
        pl_cursor_skip(&entry, 2 * word); /* addresses */
        uint64_t size = pl_cursor_uint(&entry, word);
        uint8_t notes[NOTES_SIZE];
        *build_id = pl_build_id_from_notes(
            read_part(fd, offset, notes, (size_t)PL_MIN(size, (uint64_t)sizeof notes)));
    }
    /* As much as a mapping record has room for. */
    struct pl_bytes kept = {build_id->bytes, PL_MIN(build_id->size, (size_t)RECORD_BUILD_ID_SIZE)};
    *build_id = pl_build_id_from_bytes(kept);
    return true;
}

static char *path_of_place(enum place place, uint32_t pid, uint32_t parent_pid,
                           const struct pl_mapping_event *mapping)
{
    switch (place) {
    case PLACE_MAPPING:
        return pl_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->runtime_addr,
                         mapping->runtime_addr + mapping->size);
    case PLACE_PROGRAM:
        return pl_format("/proc/%u/exe", pid);
    case PLACE_ROOT:
        return pl_format("/proc/%u/root%s", pid, mapping->path);
    case PLACE_PARENT_ROOT:
        return pl_format("/proc/%u/root%s", parent_pid, mapping->path);
    default:
        return strdup(mapping->path);
    }
}

/* Some file systems, such as overlayfs, give the mapping another inode than they give to stat. */
static bool link_has_name(const char *link, const char *path)
{
    char target[PATH_MAX] = "";
    return readlink(link, target, sizeof target - 1) > 0 &&
           pl_equals(pl_path_name(target), pl_path_name(path));
}

static bool is_mapped_file(enum place place, const char *path, const struct pl_mapped_image *found,
                           const struct pl_mapping_event *mapping)
{
    if (mapping->build_id.size)
        return pl_build_id_matches(&mapping->build_id, &found->build_id);
    return found->info.inode == mapping->inode ||
           (place <= PLACE_PROGRAM && link_has_name(path, mapping->path));
}

static bool is_from_distribution(const struct pl_mapped_image *image)
{
    const char *path = image->path;
    struct pl_file_info own = pl_path_info(path);
    return image->build_id.size && own.device == image->info.device &&
           own.inode == image->info.inode && !pl_starts_with(path, "/usr/local/") &&
           !pl_starts_with(path, "/usr/src/") &&
           (pl_starts_with(path, "/usr/") || pl_starts_with(path, "/lib") ||
            pl_starts_with(path, "/bin/") || pl_starts_with(path, "/sbin/"));
}

static struct pl_error *hold(struct pl_mapped_images *images, struct pl_mapped_image *image,
                             const char *path)
{
    bool is_kept = images->kept == PL_KEEP_ALL ||
                   (images->kept == PL_KEEP_OWN && !is_from_distribution(image));
    if (image->state == PL_MAPPED_WAITING && !is_kept)
        image->state = PL_MAPPED_SETTLED;
    if (image->state == PL_MAPPED_WAITING && images->held < MOST_HELD) {
        images->held++;
        return NULL;
    }
    pl_file_close(&image->fd);
    bool is_plain = pl_path_info(image->path).inode == image->info.inode;
    PL_TRY_ALLOC(image->source = is_plain ? image->path : pl_arena_string(&images->arena, path));
    return NULL;
}

static struct pl_error *find(struct pl_mapped_images *images, uint32_t pid, uint32_t parent_pid,
                             const struct pl_mapping_event *mapping, struct pl_mapped_image *image)
{
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        PL_AUTO_FREE char *path = path_of_place(place, pid, parent_pid, mapping);
        PL_TRY_ALLOC(path);
        struct pl_mapped_image found = {.path = image->path, .inode = image->inode};
        if ((found.fd = open_regular(path)) < 0)
            continue;
        found.info = pl_file_info(found.fd);
        found.state =
            pl_read_build_id(found.fd, &found.build_id) ? PL_MAPPED_WAITING : PL_MAPPED_NOT_ELF;
        if (is_mapped_file(place, path, &found, mapping)) {
            *image = found;
            /* Two builds can have one path and one inode, so the capture gets a number for each. */
            image->inode = pl_hash_bytes(&found.info.size, sizeof found.info.size) ^
                           pl_hash_u64(found.info.modified_ns) ^ found.info.inode;
            return hold(images, image, path);
        }
        close(found.fd);
    }
    return NULL;
}

/* An inode is reused once its file is gone, and a file can be rewritten in place. So the file that
 * now has the inode adds its time to the key, if it is the one at the path. */
static void make_key(uint32_t pid, uint64_t device, struct pl_mapping_event *mapping,
                     struct pl_buffer *key)
{
    if (mapping->build_id.size) {
        pl_buffer_put(key, &mapping->build_id, sizeof mapping->build_id);
        return;
    }
    PL_AUTO_FREE char *inside = pl_format("/proc/%u/root%s", pid, mapping->path);
    struct pl_file_info now = pl_path_info(inside ? inside : "");
    if (now.kind == PL_FILE_ABSENT)
        now = pl_path_info(mapping->path);
    if (!mapping->inode) /* before Linux 3.16 */
        mapping->inode = now.inode;
    pl_buffer_put_u64(key, device);
    pl_buffer_put_u64(key, mapping->inode);
    pl_buffer_put_u64(key, now.inode == mapping->inode ? now.modified_ns : 0);
    pl_buffer_put_u64(key, now.inode == mapping->inode ? now.size : 0);
    pl_buffer_put_string(key, mapping->path);
}

struct pl_error *pl_mapped_images_identify(struct pl_mapped_images *images, uint32_t pid,
                                           uint32_t parent_pid, uint64_t device,
                                           struct pl_mapping_event *mapping, uint32_t *image)
{
    *image = PL_NONE;
    if (*mapping->path != '/' || pl_starts_with(mapping->path, "//") ||
        images->images.count >= MOST_IMAGES)
        return NULL;
    PL_AUTO_BUFFER struct pl_buffer key = {0};
    make_key(pid, device, mapping, &key);
    uint32_t index = key.failed ? PL_NONE : pl_intern_bytes(&images->keys, key.data, key.size);
    PL_TRY_ALLOC(index != PL_NONE);
    if (index == images->images.count) {
        struct pl_mapped_image added = {.path = pl_arena_string(&images->arena, mapping->path),
                                        .inode = mapping->inode,
                                        .fd = -1};
        PL_TRY_ALLOC(added.path && pl_vector_push(&images->images, added));
    }
    struct pl_mapped_image *known = &images->images.items[index];
    if (known->state == PL_MAPPED_UNSEEN)
        PL_TRY(find(images, pid, parent_pid, mapping, known));
    if (!mapping->build_id.size)
        mapping->build_id = known->build_id;
    mapping->inode = known->inode;
    *image = index;
    return NULL;
}

struct pl_error *pl_mapped_images_note_sampled(struct pl_mapped_images *images, uint32_t index)
{
    struct pl_mapped_image *image = &images->images.items[index];
    if (image->state != PL_MAPPED_WAITING)
        return NULL;
    image->state = PL_MAPPED_SETTLED;
    PL_AUTO_CLOSE int fd = image->fd;
    image->fd = -1;
    images->held -= fd >= 0;
    if (image->info.size > (uint64_t)LARGEST_COPY_GIB << 30) {
        pl_link_warn(images->transfers->link, "keep the file, and name it with --image",
                     "the capture has no copy of %s, which is larger than %d GiB", image->path,
                     LARGEST_COPY_GIB);
        return NULL;
    }
    char copy[PL_BUILD_ID_TEXT_SIZE];
    if (image->build_id.size)
        pl_build_id_format(&image->build_id, copy);
    else
        snprintf(copy, sizeof copy, "image-%u", index);
    struct pl_transfer transfer = {.role = PL_ROLE_IMAGE,
                                   .path = image->path,
                                   .copy = copy,
                                   .build_id = image->build_id,
                                   .inode = image->inode,
                                   .fd = fd,
                                   .source = image->source,
                                   .info = image->info};
    fd = -1;
    return pl_transfers_add(images->transfers, transfer);
}
