/* The files in some trees, by name and by build-id. */
#ifndef PL_IMAGE_FILE_INDEX_H
#define PL_IMAGE_FILE_INDEX_H

#include "base/build_id.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "task/worker.h"

struct pl_indexed_file {
    const char *path;
    struct pl_build_id build_id;
};

/* Zeroed, it is empty. */
struct pl_file_index {
    struct pl_arena arena;
    PL_VECTOR(struct pl_indexed_file) files;
};

void pl_file_index_deinit(struct pl_file_index *index);

/* Adds a file, or those of a tree that could help: ELF files, modules, and JIT symbol files. */
struct pl_error *pl_file_index_add(struct pl_file_index *index, const char *path,
                                   const struct pl_worker *worker);
/* Adds the kernel modules of a tree, without opening them. The tree need not exist. */
struct pl_error *pl_file_index_add_modules(struct pl_file_index *index, const char *path);

/* The name that the kernel knows a module by, from "[name]" or "/lib/na-me.ko.xz"; allocated. */
char *pl_module_name(const char *path);
bool pl_is_module_file(const char *path);

#endif
