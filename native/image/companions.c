/* Looks for the files that belong with an image: dwz and split DWARF files, and JIT symbols. */
#include "image/finder.h"

#include "base/cursor.h"
#include "base/text.h"
#include "image/candidate.h"
#include "image/debuginfod.h"
#include "image/images.h"

/* Paths to try, in order. */
struct places {
    struct pl_arena arena;
    PL_VECTOR(const char *) paths;
};

static void places_deinit(struct places *places)
{
    pl_vector_deinit(&places->paths);
    pl_arena_deinit(&places->arena);
}

/* A place that there is no memory for is not tried. `root` may be null, for no place at all. */
static void add_place(struct places *places, const char *root, const char *folder, const char *name)
{
    char *path =
        root ? pl_arena_format(&places->arena, "%s%s%s%s", root, folder, *folder ? "/" : "", name)
             : NULL;
    if (path && pl_vector_push(&places->paths, path))
        pl_path_normalize(path);
}

static void add_beside(struct places *places, const char *file, const char *name)
{
    PL_AUTO_FREE char *folder = pl_path_folder(file);
    if (folder)
        add_place(places, "", folder, name);
}

static void add_given(struct places *places, const struct pl_images *images, const char *name)
{
    for (size_t i = 0; i < images->given.files.count; i++) {
        const char *path = images->given.files.items[i].path;
        if (pl_equals(pl_path_name(path), name))
            add_place(places, "", "", path);
    }
}

static void list_supplement_places(const struct pl_image *image, const char *path,
                                   const struct pl_build_id *build_id, struct places *places)
{
    const struct pl_images *images = image->owner;
    for (size_t i = 0; i < images->given.files.count; i++) {
        if (pl_build_id_matches(&images->given.files.items[i].build_id, build_id))
            add_place(places, "", "", images->given.files.items[i].path);
    }
    if (path[0] == '/') {
        add_place(places, images->places.sysroot, "", path);
        add_place(places, "", "", path);
    } else {
        PL_AUTO_FREE char *debug_file = pl_path_resolve(image->debug->path);
        add_beside(places, debug_file ? debug_file : image->debug->path, path);
        add_beside(places, image->path, path);
    }
    char id[PL_BUILD_ID_TEXT_SIZE] = "";
    pl_build_id_format(build_id, id);
    PL_AUTO_FREE char *name = pl_format("%.2s/%s.debug", id, id + 2);
    if (name) {
        add_place(places, images->places.sysroot, "/usr/lib/debug/.build-id", name);
        add_place(places, "", "/usr/lib/debug/.build-id", name);
    }
}

static bool take_supplement(struct pl_image *image, const char *path,
                            const struct pl_build_id *build_id)
{
    PL_AUTO_ELF struct pl_elf *elf = NULL;
    if (!path || !pl_succeeded(pl_elf_open(path, &elf)) ||
        !pl_build_id_matches(&elf->build_id, build_id))
        return false;
    pl_candidate_note(image, path, "used");
    image->dwarf.supplement = PL_TAKE(elf);
    return true;
}

static void find_supplement(struct pl_image *image)
{
    struct pl_cursor link = pl_cursor_of(
        pl_elf_contents(image->debug, pl_elf_section(image->debug, ".gnu_debugaltlink")));
    const char *path = pl_cursor_string(&link);
    struct pl_build_id build_id =
        pl_build_id_from_bytes(pl_cursor_bytes(&link, pl_cursor_left(&link)));
    if (!build_id.size)
        return;
    PL_CLEANUP(places_deinit) struct places places = {0};
    list_supplement_places(image, path, &build_id, &places);
    for (size_t i = 0; i < places.paths.count; i++) {
        if (take_supplement(image, places.paths.items[i], &build_id))
            return;
    }
    const char *refusal;
    PL_AUTO_FREE char *fetched =
        pl_debuginfod_is_configured()
            ? pl_debuginfod_fetch(&build_id, PL_DEBUGINFOD_DEBUG_INFO, &refusal)
            : NULL;
    if (!take_supplement(image, fetched, &build_id))
        image->missing_debug_file = path;
}

/* A package of another build does no harm, because its units have other ids. */
static void find_package(struct pl_image *image)
{
    PL_CLEANUP(places_deinit) struct places places = {0};
    PL_AUTO_FREE char *name = pl_format("%s.dwp", image->name);
    PL_AUTO_FREE char *beside_debug = pl_format("%s.dwp", image->debug->path);
    PL_AUTO_FREE char *on_target = pl_format("%s.dwp", image->path);
    if (!name || !beside_debug || !on_target)
        return;
    add_given(&places, image->owner, name);
    add_place(&places, "", "", beside_debug);
    add_beside(&places, image->debug->path, name);
    add_place(&places, image->owner->places.sysroot, "", on_target);
    add_place(&places, "", "", on_target);
    for (size_t i = 0; i < places.paths.count && !image->dwarf.package; i++) {
        if (pl_succeeded(pl_elf_open(places.paths.items[i], &image->dwarf.package)))
            pl_candidate_note(image, places.paths.items[i], "used");
    }
}

static char *split_path(void *context, const char *folder, const char *name, unsigned attempt)
{
    const struct pl_image *image = context;
    PL_CLEANUP(places_deinit) struct places places = {0};
    add_place(&places, "", name[0] == '/' ? "" : folder, name);
    if (attempt) {
        add_place(&places, image->owner->places.sysroot, name[0] == '/' ? "" : folder, name);
        add_beside(&places, image->debug->path, name);
        add_beside(&places, image->debug->path, pl_path_name(name));
        add_beside(&places, image->path, pl_path_name(name));
        add_given(&places, image->owner, pl_path_name(name));
    }
    return attempt < places.paths.count ? pl_noted(strdup(places.paths.items[attempt])) : NULL;
}

struct pl_error *pl_find_dwarf_files(struct pl_image *image)
{
    if (!pl_elf_section(image->debug, ".debug_info"))
        return NULL;
    image->dwarf = (struct pl_dwarf_input){.subject = pl_image_subject(image),
                                           .elf = image->debug,
                                           .uses_cache = image->owner->places.uses_cache,
                                           .split_path = split_path,
                                           .context = image};
    find_supplement(image);
    if (pl_elf_section(image->debug, ".debug_addr"))
        find_package(image);
    return NULL;
}

static void list_jit_places(const struct pl_image *image, const char *path, struct places *places)
{
    const struct pl_images *images = image->owner;
    add_given(places, images, pl_path_name(path));
    add_beside(places, images->places.input, pl_path_name(path));
    add_place(places, images->places.sysroot, "", path);
    if (images->recording->may_be_local)
        add_place(places, "", "", path);
}

static bool is_jitdump(const char *path)
{
    PL_AUTO_CLOSE int fd = -1;
    char magic[sizeof "DTiJ"] = "";
    return pl_succeeded(pl_file_open(path, &fd)) &&
           pl_succeeded(pl_file_read_at(fd, path, 0, magic, sizeof magic - 1)) &&
           pl_equals(magic, "DTiJ");
}

struct pl_error *pl_find_jit_file(struct pl_image *image)
{
    const struct pl_recording *recording = image->owner->recording;
    PL_CLEANUP(places_deinit) struct places places = {0};
    /* A jitdump comes first, since it has times, code and lines. */
    for (int wants_dump = 1; wants_dump >= 0; wants_dump--) {
        for (size_t i = 0; i < recording->jit_files.count; i++) {
            const struct pl_jit_file *file = &recording->jit_files.items[i];
            if (file->pid == image->pid && is_jitdump(file->copy) == wants_dump)
                add_place(&places, "", "", file->copy);
        }
    }
    if (*image->path)
        list_jit_places(image, image->path, &places);
    PL_AUTO_FREE char *map_path = pl_format("/tmp/perf-%u.map", image->pid);
    PL_TRY_ALLOC(map_path);
    list_jit_places(image, map_path, &places);

    for (size_t i = 0; i < places.paths.count && !image->jit.loads.count; i++) {
        pl_jit_deinit(&image->jit);
        bool is_there =
            pl_succeeded(pl_jit_read(&image->jit, places.paths.items[i], &image->symbols));
        const char *verdict = image->jit.loads.count ? "used" : "names no code";
        pl_candidate_note(image, places.paths.items[i], is_there ? verdict : "not there");
        image->is_unverified = recording->may_be_local &&
                               pl_equals(places.paths.items[i], map_path) &&
                               pl_path_info(map_path).modified_ns >
                                   pl_path_info(image->owner->places.input).modified_ns;
    }
    if (image->jit.loads.count)
        image->status = PL_IMAGE_FOUND;
    return NULL;
}
