/* Tells which image a mapping shows. */
#include "image/images.h"

#include <inttypes.h>

#include "base/text.h"

#define DELETED " (deleted)"

struct pl_error *pl_images_init(struct pl_images *images, struct pl_recording *recording,
                                const struct pl_search_places *places, struct pl_pool *pool,
                                struct pl_worker *worker)
{
    *images = (struct pl_images){
        .recording = recording, .places = *places, .pool = pool, .worker = worker};
    for (size_t i = 0; i < places->image_count; i++)
        PL_TRY(pl_file_index_add(&images->given, places->images[i], worker));
    if (recording->image_folder)
        PL_TRY(pl_file_index_add(&images->given, recording->image_folder, worker));
    if (places->sysroot && pl_path_info(places->sysroot).kind != PL_FILE_FOLDER)
        return pl_error_advise(
            pl_error_create(PL_ERROR_NOT_FOUND, "the sysroot %s is not a folder", places->sysroot),
            "name the folder that holds the target's lib and usr");
    PL_AUTO_CLOSE int fd = -1;
    return places->kallsyms ? pl_file_open(places->kallsyms, &fd) : NULL;
}

void pl_images_deinit(struct pl_images *images)
{
    if (images->kallsyms_pool)
        pl_error_destroy(pl_pool_wait(images->kallsyms_pool, &images->host_kallsyms_job));
    pl_pool_destroy(images->kallsyms_pool);
    pl_kallsyms_deinit(&images->host_kallsyms);
    for (size_t i = 0; i < images->list.count; i++)
        pl_image_destroy(images->list.items[i]);
    pl_vector_deinit(&images->list);
    pl_interner_deinit(&images->keys);
    pl_file_index_deinit(&images->given);
    pl_file_index_deinit(&images->modules);
    pl_kallsyms_deinit(&images->kallsyms);
    pl_arena_deinit(&images->arena);
}

/* Adds a copy of `model` unless there is an image with that key. */
static struct pl_error *find_or_add(struct pl_images *images, const char *key,
                                    const struct pl_image *model, struct pl_image **result)
{
    PL_TRY_ALLOC(key && pl_vector_reserve(&images->list, images->list.count + 1));
    uint32_t id = pl_interner_find(&images->keys, key);
    if (id == PL_NONE) {
        PL_AUTO_FREE struct pl_image *image = malloc(sizeof *image);
        PL_TRY_ALLOC(image);
        *image = *model;
        image->owner = images;
        image->path = pl_arena_string(&images->arena, model->path);
        image->name = pl_arena_string(&images->arena, model->name);
        PL_TRY_ALLOC(image->path && image->name);
        id = image->id = pl_intern(&images->keys, key);
        PL_TRY_ALLOC(id != PL_NONE);
        images->list.items[images->list.count++] = PL_TAKE(image);
    }
    *result = images->list.items[id];
    return NULL;
}

struct pl_error *pl_images_special(struct pl_images *images, enum pl_image_kind kind,
                                   struct pl_image **image)
{
    struct pl_image model = {
        .kind = kind, .path = "", .name = kind == PL_IMAGE_UNMAPPED ? "[unknown]" : "[truncated]"};
    if (kind == PL_IMAGE_KERNEL) {
        model.path = PL_KERNEL_PATH;
        model.name = "[kernel]";
    }
    return find_or_add(images, model.name, &model, image);
}

struct pl_error *pl_images_jit(struct pl_images *images, uint32_t pid, struct pl_image **image)
{
    PL_AUTO_FREE char *name = pid == PL_NONE ? strdup("[kernel JIT]") : pl_format("[JIT %u]", pid);
    return find_or_add(
        images, name,
        &(struct pl_image){.kind = PL_IMAGE_JIT, .path = "", .name = name, .pid = pid}, image);
}

static struct pl_error *add_kernel_mapping(struct pl_images *images,
                                           const struct pl_mapping_event *mapping,
                                           struct pl_image **image)
{
    const char *path = mapping->path;
    if (pl_starts_with(path, PL_KERNEL_PATH) || pl_starts_with(path, "__entry_")) {
        PL_TRY(pl_images_special(images, PL_IMAGE_KERNEL, image));
        if (path[0] == '[' && path[strlen(PL_KERNEL_PATH)] && !images->kernel_anchor) {
            images->kernel_anchor = pl_arena_string(&images->arena, path + strlen(PL_KERNEL_PATH));
            images->kernel_anchor_addr = mapping->file_offset;
        }
        if (mapping->build_id.size)
            (*image)->build_id = mapping->build_id;
        return NULL;
    }
    PL_AUTO_FREE char *module = pl_module_name(path);
    PL_TRY_ALLOC(module);
    PL_AUTO_FREE char *name = pl_format("[%s]", module);
    PL_AUTO_FREE char *key = pl_format("module %s %" PRIx64, module, mapping->runtime_addr);
    PL_TRY_ALLOC(name);
    struct pl_image model = {.kind = PL_IMAGE_MODULE,
                             .path = path,
                             .name = name,
                             .build_id = mapping->build_id,
                             .runtime_addr = mapping->runtime_addr};
    return find_or_add(images, key, &model, image);
}

static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {
        "//anon",         "[anon", "[heap]",      "[stack",     "/dev/zero",
        "/anon_hugepage", "/SYSV", "/dev/ashmem", "/memfd:jit", "/memfd:doublemapper",
    };
    for (size_t i = 0; i < PL_COUNT_OF(prefixes); i++) {
        if (pl_starts_with(path, prefixes[i]))
            return true;
    }
    return !*path;
}

struct pl_error *pl_images_for_mapping(struct pl_images *images,
                                       const struct pl_mapping_event *mapping, uint32_t pid,
                                       struct pl_image **image)
{
    if (mapping->is_kernel)
        return add_kernel_mapping(images, mapping, image);
    if (is_anonymous(mapping->path))
        return pl_images_jit(images, pid, image);

    size_t length =
        strlen(mapping->path) - (pl_ends_with(mapping->path, DELETED) ? strlen(DELETED) : 0);
    PL_AUTO_FREE char *path = strndup(mapping->path, length);
    PL_TRY_ALLOC(path);
    struct pl_image model = {
        .kind = pl_starts_with(path, "[vdso") || pl_equals(path, "[sigpage]") ? PL_IMAGE_VDSO
                                                                              : PL_IMAGE_FILE,
        .path = path,
        .name = path[0] == '[' ? path : pl_path_name(path),
        .build_id = mapping->build_id,
        .inode = mapping->inode,
        .inode_generation = mapping->inode_generation,
        .runtime_addr = mapping->runtime_addr,
        .lowest_offset = mapping->file_offset,
        .offsets_are_addresses = mapping->file_offset == mapping->runtime_addr,
    };
    char id[PL_BUILD_ID_TEXT_SIZE];
    /* 32-bit processes have a vdso of their own, under the same name. */
    uint64_t variant =
        model.kind == PL_IMAGE_VDSO ? mapping->runtime_addr > UINT32_MAX : mapping->inode;
    PL_AUTO_FREE char *key =
        model.build_id.size
            ? pl_format("id %s %s", pl_build_id_format(&model.build_id, id), model.name)
            : pl_format("file %" PRIu64 " %" PRIu64 " %s", variant, mapping->inode_generation,
                        path);
    PL_TRY(find_or_add(images, key, &model, image));
    (*image)->lowest_offset = PL_MIN((*image)->lowest_offset, mapping->file_offset);
    return NULL;
}

const char *pl_images_changed_file(const struct pl_images *images)
{
    for (size_t i = 0; i < images->list.count; i++) {
        const struct pl_image *image = images->list.items[i];
        const struct pl_elf *files[] = {image->code, image->debug, image->dwarf.supplement,
                                        image->dwarf.package};
        for (size_t j = 0; j < PL_COUNT_OF(files); j++) {
            if (pl_elf_has_changed(files[j]))
                return files[j]->path;
        }
    }
    return NULL;
}
