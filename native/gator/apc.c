/* Finds the files of an .apc. */
#include "gator/apc.h"

#include <elf.h>
#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define SCRATCH_LOCK "images-of-a-zip.lock"

enum {
    /* The summary is among the first frames, but kernel symbols can come before it. */
    HEAD_SIZE = 64 << 10,
    LONGEST_HEAD = 16 << 20,
    ABANDONED_SECONDS = 60,
};

static const struct pl_zip_member *find_data(const struct pl_zip *zip, size_t *count)
{
    const struct pl_zip_member *found = NULL;
    for (size_t i = 0; i < zip->members.count; i++) {
        const struct pl_zip_member *member = &zip->members.items[i];
        if (pl_equals(pl_path_name(member->name), PL_APC_DATA_NAME) &&
            !strstr(member->name, "/energy/")) {
            found = member;
            ++*count;
        }
    }
    return found;
}

struct pl_error *pl_apc_init(struct pl_apc *apc, const char *path)
{
    *apc = (struct pl_apc){.zip_fd = -1, .scratch_fd = -1};
    PL_TRY_ALLOC(apc->path = pl_arena_string(&apc->arena, path));
    if (pl_path_info(path).kind == PL_FILE_FOLDER)
        return NULL;
    PL_TRY(pl_file_open(path, &apc->zip_fd));
    PL_TRY(pl_zip_init(&apc->zip, apc->path, apc->zip_fd));
    size_t count = 0;
    apc->data = find_data(&apc->zip, &count);
    if (count == 1)
        return NULL;
    return pl_error_advise(
        pl_error_create(PL_ERROR_FORMAT, "%s holds %s", path,
                        count ? "several captures" : "no .apc: it has no file " PL_APC_DATA_NAME),
        "unpack it, and open one .apc folder");
}

void pl_apc_deinit(struct pl_apc *apc)
{
    if (apc->scratch)
        pl_folder_remove(apc->scratch);
    pl_file_close(&apc->scratch_fd);
    pl_zip_deinit(&apc->zip);
    pl_file_close(&apc->zip_fd);
    pl_arena_deinit(&apc->arena);
}

bool pl_is_apc(const char *path)
{
    if (pl_path_info(path).kind == PL_FILE_FOLDER) {
        PL_AUTO_FREE char *data = pl_format("%s/" PL_APC_DATA_NAME, path);
        return data && pl_path_info(data).kind == PL_FILE_REGULAR;
    }
    PL_AUTO_CLOSE int fd = -1;
    if (!pl_succeeded(pl_file_open(path, &fd)) || !pl_is_zip(fd))
        return false;
    PL_CLEANUP(pl_zip_deinit) struct pl_zip zip;
    size_t count = 0;
    return (pl_succeeded(pl_zip_init(&zip, path, fd)) && find_data(&zip, &count)) ||
           strstr(pl_path_name(path), ".apc");
}

/* The member's name within the capture's folder; null if it lies elsewhere. */
static const char *name_within(const struct pl_apc *apc, const struct pl_zip_member *member)
{
    size_t length = strlen(apc->data->name) - strlen(PL_APC_DATA_NAME);
    return strncmp(member->name, apc->data->name, length) == 0 ? member->name + length : NULL;
}

struct pl_error *pl_apc_document(struct pl_apc *apc, const char *name, const struct pl_xml **root)
{
    *root = NULL;
    PL_AUTO_FREE char *path = pl_format("%s/%s", apc->path, name);
    PL_TRY_ALLOC(path);
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    if (!apc->data && pl_path_info(path).kind != PL_FILE_ABSENT)
        PL_TRY(pl_file_load(path, PL_XML_MAX_SIZE, &text));
    for (size_t i = 0; apc->data && i < apc->zip.members.count && !text.size; i++) {
        const char *within = name_within(apc, &apc->zip.members.items[i]);
        if (within && pl_equals(within, name))
            PL_TRY(pl_zip_load(&apc->zip, &apc->zip.members.items[i], PL_XML_MAX_SIZE + 1, &text));
    }
    return text.size ? pl_xml_parse(pl_buffer_bytes(&text), path, &apc->arena, root) : NULL;
}

struct pl_error *pl_apc_open_frames(struct pl_apc *apc, int *fd)
{
    PL_AUTO_FREE char *folder = NULL;
    if (apc->data)
        PL_TRY(pl_folder_create_temporary(&folder));
    PL_AUTO_FREE char *path = pl_format("%s/" PL_APC_DATA_NAME, folder ? folder : apc->path);
    struct pl_error *error = path ? NULL : pl_error_no_memory();
    if (path)
        error = folder ? pl_file_create(path, false, fd) : pl_file_open(path, fd);
    if (!folder)
        return error;
    pl_folder_remove(folder);
    return error ? error : pl_zip_extract(&apc->zip, apc->data, *fd);
}

bool pl_apc_is_recording(int fd)
{
    if (flock(fd, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    return false;
}

/* An analysis that is killed cannot remove its folder. The lock tells that it has gone. */
static struct pl_error *remove_if_abandoned(void *unused, const char *path,
                                            const struct pl_file_info *info)
{
    (void)unused;
    if (!pl_starts_with(pl_path_name(path), "pathline-") ||
        info->modified_ns + ABANDONED_SECONDS * PL_NS_PER_SECOND > pl_clock_wall_ns())
        return NULL;
    PL_AUTO_FREE char *lock = pl_format("%s/" SCRATCH_LOCK, path);
    PL_AUTO_CLOSE int fd = -1;
    struct stat owner;
    if (lock && lstat(path, &owner) == 0 && S_ISDIR(owner.st_mode) && owner.st_uid == geteuid() &&
        pl_succeeded(pl_file_open(lock, &fd)) && !pl_apc_is_recording(fd))
        pl_folder_remove(path);
    return NULL;
}

static struct pl_error *create_scratch(struct pl_apc *apc)
{
    PL_AUTO_FREE char *folder = NULL;
    PL_TRY(pl_folder_create_temporary(&folder));
    PL_AUTO_FREE char *lock = pl_format("%s/" SCRATCH_LOCK, folder);
    PL_AUTO_FREE char *parent = pl_path_folder(folder);
    PL_TRY_ALLOC((apc->scratch = pl_arena_string(&apc->arena, folder)) && lock && parent);
    PL_TRY(pl_file_create(lock, false, &apc->scratch_fd));
    flock(apc->scratch_fd, LOCK_EX);
    pl_error_destroy(pl_folder_walk(parent, 0, remove_if_abandoned, NULL));
    return NULL;
}

/* Only the last part of the member's name is used, so nothing lands outside the folder. */
static struct pl_error *extract_image(struct pl_apc *apc, const struct pl_zip_member *member)
{
    PL_AUTO_BUFFER struct pl_buffer magic = {0};
    if (member->size < SELFMAG || !pl_succeeded(pl_zip_load(&apc->zip, member, SELFMAG, &magic)) ||
        memcmp(magic.data, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (!apc->scratch)
        PL_TRY(create_scratch(apc));
    PL_AUTO_FREE char *path = pl_format("%s/%s", apc->scratch, pl_path_name(member->name));
    PL_TRY_ALLOC(path);
    PL_AUTO_CLOSE int fd = -1;
    return pl_succeeded(pl_file_create(path, false, &fd)) ? pl_zip_extract(&apc->zip, member, fd)
                                                          : NULL;
}

struct pl_error *pl_apc_image_folder(struct pl_apc *apc, const char **folder)
{
    for (size_t i = 0; apc->data && i < apc->zip.members.count; i++) {
        if (name_within(apc, &apc->zip.members.items[i]))
            PL_TRY(extract_image(apc, &apc->zip.members.items[i]));
    }
    *folder = apc->data ? apc->scratch : apc->path;
    return NULL;
}

bool pl_apc_next_frame(struct pl_cursor *frames, struct pl_cursor *frame)
{
    struct pl_cursor rest = *frames;
    *frame = pl_cursor_sub(&rest, pl_cursor_u32(&rest));
    if (!rest.failed)
        *frames = rest;
    return !rest.failed;
}

static uint64_t find_start(struct pl_apc *apc, int fd)
{
    PL_AUTO_BUFFER struct pl_buffer head = {0};
    for (size_t limit = HEAD_SIZE; limit <= LONGEST_HEAD; limit *= 16) {
        head.size = 0;
        size_t size = (size_t)PL_MIN(apc->data ? apc->data->size : pl_file_info(fd).size, limit);
        if (!pl_succeeded(apc->data ? pl_zip_load(&apc->zip, apc->data, size, &head)
                          : pl_buffer_extend(&head, size)
                              ? pl_file_read_at(fd, apc->path, 0, head.data, size)
                              : pl_error_no_memory()))
            break;
        struct pl_cursor frames = pl_cursor_of(pl_buffer_bytes(&head));
        struct pl_gator_summary summary;
        for (struct pl_cursor frame; pl_apc_next_frame(&frames, &frame);) {
            if (pl_gator_u32(&frame) == PL_FRAME_SUMMARY && pl_gator_summary_find(frame, &summary))
                return summary.wall_ns;
        }
        if (size < limit)
            break;
    }
    return 0;
}

struct pl_capture_summary pl_apc_summarize(const char *path)
{
    struct pl_capture_summary summary = {.state = PL_CAPTURE_DAMAGED};
    PL_CLEANUP(pl_apc_deinit) struct pl_apc apc;
    PL_AUTO_CLOSE int fd = -1;
    const struct pl_xml *captured = NULL;
    const struct pl_xml *note = NULL;
    if (!pl_succeeded(pl_apc_init(&apc, path)) ||
        (!apc.data && !pl_succeeded(pl_apc_open_frames(&apc, &fd))))
        return summary;
    bool is_recording = !apc.data && pl_apc_is_recording(fd);
    pl_error_destroy(pl_apc_document(&apc, "captured.xml", &captured));
    pl_error_destroy(pl_apc_document(&apc, PL_APC_NOTE_NAME, &note));
    summary.written_wall_ns = pl_file_info(apc.data ? apc.zip_fd : fd).modified_ns;
    summary.started.wall_ns = find_start(&apc, fd);
    uint64_t created_seconds = 0;
    if (pl_xml_number(captured, "created", 10, &created_seconds) &&
        created_seconds * PL_NS_PER_SECOND > summary.started.wall_ns)
        summary.end.elapsed_ns = created_seconds * PL_NS_PER_SECOND - summary.started.wall_ns;
    pl_xml_number(note, "elapsed_ns", 10, &summary.end.elapsed_ns);
    pl_xml_number(note, "samples", 10, &summary.end.samples);
    pl_xml_number(note, "lost", 10, &summary.end.lost);
    if (is_recording)
        summary.state = PL_CAPTURE_RECORDING;
    else if (summary.started.wall_ns)
        summary.state = captured && pl_xml_flag(note, "complete", true) ? PL_CAPTURE_COMPLETE
                                                                        : PL_CAPTURE_INCOMPLETE;
    return summary;
}
