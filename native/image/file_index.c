/* Lists trees of files. A build tree can hold a million, so each gets only a glance. */
#include "image/file_index.h"

#include "base/text.h"
#include "image/elf_file.h"

enum {
    DEEPEST_FOLDER = 64
};

struct listing {
    struct pl_file_index *index;
    const struct pl_worker *worker;
};

void pl_file_index_deinit(struct pl_file_index *index)
{
    pl_vector_deinit(&index->files);
    pl_arena_deinit(&index->arena);
}

char *pl_module_name(const char *path)
{
    const char *start = path[0] == '[' ? path + 1 : pl_path_name(path);
    const char *suffix = strstr(start, ".ko");
    char *name = strndup(start, suffix ? (size_t)(suffix - start) : strcspn(start, "]"));
    for (char *dash = name; dash && (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

bool pl_is_module_file(const char *path)
{
    static const char *const suffixes[] = {".ko", ".ko.xz", ".ko.zst", ".ko.gz", ".ko.debug"};
    for (size_t i = 0; i < PL_COUNT_OF(suffixes); i++) {
        if (pl_ends_with(path, suffixes[i]))
            return true;
    }
    return false;
}

static struct pl_error *add(struct pl_file_index *index, const char *path,
                            struct pl_build_id build_id)
{
    struct pl_indexed_file file = {pl_arena_string(&index->arena, path), build_id};
    PL_TRY_ALLOC(file.path && pl_vector_push(&index->files, file));
    return NULL;
}

static bool is_known_by_name(const char *path)
{
    const char *name = pl_path_name(path);
    return pl_is_module_file(name) || pl_ends_with(name, ".dwo") || pl_ends_with(name, ".dwp") ||
           (pl_starts_with(name, "perf-") && pl_ends_with(name, ".map")) ||
           (pl_starts_with(name, "jit-") && pl_ends_with(name, ".dump"));
}

static struct pl_error *add_elf(const struct listing *listing, const char *path)
{
    if (pl_worker_must_avoid(listing->worker, path))
        return NULL;
    PL_BLAME(path);
    PL_AUTO_ELF struct pl_elf *elf = NULL;
    PL_TRY(pl_elf_open(path, &elf));
    return add(listing->index, path, elf->build_id);
}

static bool starts_as_elf(const char *path)
{
    PL_AUTO_CLOSE int fd = -1;
    char magic[SELFMAG];
    return pl_succeeded(pl_file_open(path, &fd)) &&
           pl_succeeded(pl_file_read_at(fd, path, 0, magic, sizeof magic)) &&
           memcmp(magic, ELFMAG, sizeof magic) == 0;
}

static bool is_part_of_a_build(const char *path)
{
    static const char *const suffixes[] = {".o",   ".a", ".c",   ".h",  ".cc", ".cpp",
                                           ".hpp", ".d", ".cmd", ".py", ".txt"};
    for (size_t i = 0; i < PL_COUNT_OF(suffixes); i++) {
        if (pl_ends_with(path, suffixes[i]))
            return true;
    }
    return false;
}

static struct pl_error *visit_file(void *context, const char *path, const struct pl_file_info *info)
{
    const struct listing *listing = context;
    if (info->kind != PL_FILE_REGULAR || is_part_of_a_build(path))
        return NULL;
    if (is_known_by_name(path))
        return add(listing->index, path, (struct pl_build_id){0});
    if (starts_as_elf(path))
        pl_error_destroy(add_elf(listing, path));
    return NULL;
}

struct pl_error *pl_file_index_add(struct pl_file_index *index, const char *path,
                                   const struct pl_worker *worker)
{
    struct listing listing = {index, worker};
    enum pl_file_kind kind = pl_path_info(path).kind;
    if (kind == PL_FILE_FOLDER)
        return pl_folder_walk(path, DEEPEST_FOLDER, visit_file, &listing);
    struct pl_error *error = add_elf(&listing, path);
    if (!error || pl_error_code(error) != PL_ERROR_FORMAT)
        return error;
    if (!is_known_by_name(path))
        return pl_error_advise(error, "an image is a program, a library, a debug file, a vmlinux "
                                      "or a .ko, or a folder of them");
    pl_error_destroy(error);
    return add(index, path, (struct pl_build_id){0});
}

static struct pl_error *visit_module(void *index, const char *path, const struct pl_file_info *info)
{
    return info->kind == PL_FILE_REGULAR && pl_is_module_file(path)
               ? add(index, path, (struct pl_build_id){0})
               : NULL;
}

struct pl_error *pl_file_index_add_modules(struct pl_file_index *index, const char *path)
{
    return pl_path_info(path).kind == PL_FILE_FOLDER
               ? pl_folder_walk(path, DEEPEST_FOLDER, visit_module, index)
               : NULL;
}
