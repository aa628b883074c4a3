/* Looks for the file that ran and for its debug file. */
#include "image/finder.h"

#include <libdeflate.h>

#include "base/cursor.h"
#include "base/host.h"
#include "base/text.h"
#include "image/candidate.h"
#include "image/debuginfod.h"
#include "image/images.h"

#define DEBUG_FOLDER "/usr/lib/debug"

static enum pl_trust host_trust(const struct pl_image *image)
{
    return image->owner->recording->may_be_local ? PL_TRUST_LOCAL : PL_TRUST_NONE;
}

static struct pl_error *try_recorded(struct pl_image *image)
{
    const char *store = image->owner->recording->image_store;
    char id[PL_BUILD_ID_TEXT_SIZE];
    if (image->recorded.copy)
        PL_TRY(pl_candidate_try(image, PL_TRUST_CERTAIN, "%s", image->recorded.copy));
    if (!store || !image->build_id.size || image->code)
        return NULL;
    return pl_candidate_try(image, PL_TRUST_NONE, "%s/%s", store,
                            pl_build_id_format(&image->build_id, id));
}

static bool has_name_of(const struct pl_image *image, const char *path)
{
    const char *name = pl_path_name(path);
    if (image->kind == PL_IMAGE_KERNEL)
        return pl_starts_with(name, "vmlinux");
    if (image->kind == PL_IMAGE_MODULE) {
        PL_AUTO_FREE char *wanted = pl_module_name(image->name);
        PL_AUTO_FREE char *module = pl_is_module_file(name) ? pl_module_name(name) : NULL;
        return wanted && module && pl_equals(wanted, module);
    }
    const char *rest = pl_starts_with(name, image->name) ? name + strlen(image->name) : NULL;
    return rest && (!*rest || pl_equals(rest, ".debug"));
}

static size_t common_ending(const char *one, const char *other)
{
    size_t one_length = strlen(one);
    size_t other_length = strlen(other);
    size_t common = 0;
    while (common < PL_MIN(one_length, other_length) &&
           one[one_length - 1 - common] == other[other_length - 1 - common])
        common++;
    return common;
}

struct ranked_file {
    uint64_t rank;
    const char *path;
};

/* By build-id; then by name, starting with the path that is most like the target's. Namesakes are
 * tried even when a build-id rules them out, so that the user learns why they were not used. */
static struct pl_error *try_index(struct pl_image *image, const struct pl_file_index *index,
                                  enum pl_trust trust)
{
    PL_AUTO_VECTOR PL_VECTOR(struct ranked_file) found = {0};
    for (size_t i = 0; i < index->files.count; i++) {
        const struct pl_indexed_file *file = &index->files.items[i];
        if (pl_build_id_matches(&image->build_id, &file->build_id))
            PL_TRY_ALLOC(pl_vector_push(&found, (struct ranked_file){0, file->path}));
        else if (has_name_of(image, file->path))
            PL_TRY_ALLOC(pl_vector_push(
                &found, (struct ranked_file){UINT64_MAX - common_ending(file->path, image->path),
                                             file->path}));
    }
    pl_vector_sort_by_key(&found);
    for (size_t i = 0; i < found.count; i++)
        PL_TRY(pl_candidate_try(image, trust, "%s", found.items[i].path));
    return NULL;
}

/* `root` is the sysroot, or "" for this machine. */
static struct pl_error *try_usual_paths(struct pl_image *image, const char *root,
                                        enum pl_trust trust)
{
    const char *release = image->owner->recording->kernel_release;
    if (image->path[0] == '/') {
        PL_TRY(pl_candidate_try(image, trust, "%s%s", root, image->path));
        /* /lib is often a link to /usr/lib on the target, but not in a sysroot, or the reverse. */
        if (*root && !image->code && pl_starts_with(image->path, "/usr/"))
            PL_TRY(pl_candidate_try(image, trust, "%s%s", root, image->path + strlen("/usr")));
        else if (*root && !image->code)
            PL_TRY(pl_candidate_try(image, trust, "%s/usr%s", root, image->path));
    }
    if (image->kind == PL_IMAGE_KERNEL && release &&
        (*root || trust != PL_TRUST_NONE || image->build_id.size)) {
        PL_TRY(pl_candidate_try(image, trust, "%s" DEBUG_FOLDER "/boot/vmlinux-%s", root, release));
        PL_TRY(pl_candidate_try(image, trust, "%s" DEBUG_FOLDER "/lib/modules/%s/vmlinux", root,
                                release));
        PL_TRY(pl_candidate_try(image, trust, "%s/lib/modules/%s/build/vmlinux", root, release));
        PL_TRY(pl_candidate_try(image, trust, "%s/boot/vmlinux-%s", root, release));
    }
    return NULL;
}

static struct pl_error *try_module_trees(struct pl_image *image)
{
    struct pl_images *images = image->owner;
    const char *release = images->recording->kernel_release;
    const char *root = images->places.sysroot;
    if (!root && !images->recording->may_be_local && !image->build_id.size)
        return NULL;
    static const char *const folders[] = {DEBUG_FOLDER "/lib/modules", "/lib/modules"};
    for (size_t i = 0; i < PL_COUNT_OF(folders) && release && !images->has_listed_modules; i++) {
        PL_AUTO_FREE char *tree = pl_format("%s%s/%s", root ? root : "", folders[i], release);
        PL_TRY_ALLOC(tree);
        PL_TRY(pl_file_index_add_modules(&images->modules, tree));
    }
    images->has_listed_modules = true;
    return try_index(image, &images->modules, root ? PL_TRUST_NAMED : host_trust(image));
}

static struct pl_error *try_host_vdso(struct pl_image *image)
{
    struct pl_bytes vdso = pl_host_vdso();
    struct pl_elf *elf;
    if (image->code || !vdso.size || !pl_equals(image->path, "[vdso]"))
        return NULL;
    PL_TRY(pl_elf_open_bytes("this machine's vdso", vdso, &elf));
    pl_candidate_judge(image, host_trust(image), elf);
    return NULL;
}

static struct pl_error *try_build_id_trees(struct pl_image *image)
{
    char id[PL_BUILD_ID_TEXT_SIZE];
    if (image->build_id.size < 2)
        return NULL;
    pl_build_id_format(&image->build_id, id);
    const char *sysroot = image->owner->places.sysroot;
    const char *home = getenv("HOME");
    if (sysroot)
        PL_TRY(pl_candidate_try(image, PL_TRUST_NONE, "%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug",
                                sysroot, id, id + 2));
    PL_TRY(pl_candidate_try(image, PL_TRUST_NONE, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id,
                            id + 2));
    /* perf keeps a copy of each file that it sampled. */
    if (home && !image->code && image->kind != PL_IMAGE_KERNEL)
        PL_TRY(pl_candidate_try(image, PL_TRUST_NONE, "%s/.debug/.build-id/%.2s/%s/%s", home, id,
                                id + 2, image->kind == PL_IMAGE_VDSO ? "vdso" : "elf"));
    return NULL;
}

/* Without a build-id, only the link's checksum tells its file from a namesake. */
static struct pl_error *try_linked_file(struct pl_image *image, const char *folder,
                                        const char *subfolder, const char *name, uint32_t checksum)
{
    PL_AUTO_FREE char *path = pl_format("%s%s/%s", folder, subfolder, name);
    PL_TRY_ALLOC(path);
    pl_path_normalize(path);
    PL_AUTO_ELF struct pl_elf *elf = NULL;
    if (image->build_id.size || pl_image_is_satisfied(image) ||
        !pl_succeeded(pl_elf_open(path, &elf)))
        return pl_candidate_try(image, PL_TRUST_NONE, "%s", path);
    if (libdeflate_crc32(0, elf->bytes.data, elf->bytes.size) == checksum)
        pl_candidate_judge(image, PL_TRUST_CERTAIN, PL_TAKE(elf));
    else if (!pl_equals(path, image->code->path))
        pl_candidate_note(image, path, "another build");
    return NULL;
}

static struct pl_error *try_debug_link(struct pl_image *image)
{
    struct pl_cursor link =
        pl_cursor_of(pl_elf_contents(image->code, pl_elf_section(image->code, ".gnu_debuglink")));
    const char *name = pl_path_name(pl_cursor_string(&link));
    pl_cursor_skip(&link, -pl_cursor_offset(&link) % sizeof(uint32_t));
    uint32_t checksum = pl_cursor_u32(&link);
    if (link.failed || !*name)
        return NULL;
    const struct pl_images *images = image->owner;
    for (size_t i = 0; i < images->given.files.count; i++) {
        const char *path = images->given.files.items[i].path;
        if (pl_equals(pl_path_name(path), name))
            PL_TRY(try_linked_file(image, path, "/..", name, checksum));
    }
    PL_AUTO_FREE char *beside_code = pl_path_folder(image->code->path);
    PL_AUTO_FREE char *on_target = pl_path_folder(image->path);
    PL_TRY_ALLOC(beside_code && on_target);
    const char *roots[] = {images->places.sysroot, ""};
    PL_TRY(try_linked_file(image, beside_code, "", name, checksum));
    PL_TRY(try_linked_file(image, beside_code, "/.debug", name, checksum));
    for (size_t i = !roots[0]; i < PL_COUNT_OF(roots) && on_target[0] == '/'; i++) {
        PL_AUTO_FREE char *folder = pl_format("%s%s", roots[i], on_target);
        PL_AUTO_FREE char *debug_folder = pl_format("%s" DEBUG_FOLDER, roots[i]);
        PL_TRY_ALLOC(folder && debug_folder);
        PL_TRY(try_linked_file(image, folder, "", name, checksum));
        PL_TRY(try_linked_file(image, folder, "/.debug", name, checksum));
        PL_TRY(try_linked_file(image, debug_folder, on_target, name, checksum));
    }
    return NULL;
}

static struct pl_error *try_debuginfod(struct pl_image *image, enum pl_debuginfod_part part)
{
    if (!image->build_id.size || !pl_debuginfod_is_configured())
        return NULL;
    pl_worker_send(image->owner->worker, &(struct pl_task_event){.kind = PL_TASK_PROGRESS,
                                                                 .text = "Asking debuginfod",
                                                                 .detail = image->name});
    const char *refusal;
    pl_worker_excuse_stall(true);
    PL_AUTO_FREE char *path = pl_debuginfod_fetch(&image->build_id, part, &refusal);
    pl_worker_excuse_stall(false);
    if (path)
        return pl_candidate_try(image, PL_TRUST_NONE, "%s", path);
    pl_candidate_note(image, "debuginfod", refusal);
    return NULL;
}

struct pl_error *pl_find_image_files(struct pl_image *image)
{
    const struct pl_images *images = image->owner;
    bool had_build_id = image->build_id.size;
    PL_TRY(try_recorded(image));
    PL_TRY(try_index(image, &images->given, PL_TRUST_NAMED));
    if (images->places.sysroot)
        PL_TRY(try_usual_paths(image, images->places.sysroot, PL_TRUST_NAMED));
    if (image->kind == PL_IMAGE_MODULE && !pl_image_is_satisfied(image))
        PL_TRY(try_module_trees(image));
    if (image->kind == PL_IMAGE_VDSO)
        PL_TRY(try_host_vdso(image));
    PL_TRY(try_usual_paths(image, "", host_trust(image)));
    if (!had_build_id && image->build_id.size)
        PL_TRY(try_index(image, &images->given, PL_TRUST_NAMED));
    PL_TRY(try_build_id_trees(image));
    if (image->code && !pl_image_is_satisfied(image))
        PL_TRY(try_debug_link(image));
    /* A kernel's debug file runs to a gigabyte, which nobody expects to wait for. */
    if (image->kind == PL_IMAGE_KERNEL || image->kind == PL_IMAGE_VDSO)
        return NULL;
    if (!image->code)
        PL_TRY(try_debuginfod(image, PL_DEBUGINFOD_EXECUTABLE));
    return pl_image_is_satisfied(image) ? NULL : try_debuginfod(image, PL_DEBUGINFOD_DEBUG_INFO);
}
