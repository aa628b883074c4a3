/* All the images of one analysis, and where to look for their files. */
#ifndef PL_IMAGE_IMAGES_H
#define PL_IMAGE_IMAGES_H

#include "base/interner.h"
#include "image/file_index.h"
#include "image/image.h"
#include "image/kallsyms.h"
#include "task/worker.h"
#include "wire/event.h"

struct pl_search_places {
    const char *const *images;
    size_t image_count;
    const char *sysroot; /* or null */
    const char *kallsyms;
    const char *input;
    bool uses_cache;
};

struct pl_images {
    struct pl_recording *recording;
    struct pl_search_places places;
    struct pl_pool *pool;
    struct pl_worker *worker;
    struct pl_arena arena;
    PL_VECTOR(struct pl_image *) list;
    struct pl_interner keys; /* a key's id is its image's */

    struct pl_file_index given;   /* what --image names */
    struct pl_file_index modules; /* in the sysroot and on this machine; listed on demand */
    bool has_listed_modules;

    /* The symbol whose runtime address tells where the kernel was loaded. */
    const char *kernel_anchor;
    uint64_t kernel_anchor_addr;
    struct pl_kallsyms kallsyms;
    bool has_loaded_kallsyms;
    /* The kernel takes long to list its symbols, and the first table needs them, so they get a
     * thread of their own rather than a place behind the pool's decompression. */
    struct pl_pool *kallsyms_pool;
    struct pl_job_group host_kallsyms_job;
    struct pl_kallsyms host_kallsyms;
    const char *kallsyms_refusal; /* why the one that the user gave was not used, or null */
};

/* Keeps the pointers. */
struct pl_error *pl_images_init(struct pl_images *images, struct pl_recording *recording,
                                const struct pl_search_places *places, struct pl_pool *pool,
                                struct pl_worker *worker);
void pl_images_deinit(struct pl_images *images);

/* The image that a mapping of process `pid` shows. */
struct pl_error *pl_images_for_mapping(struct pl_images *images,
                                       const struct pl_mapping_event *mapping, uint32_t pid,
                                       struct pl_image **image);
/* The one image of a kind that needs no mapping: the kernel, unmapped addresses, or truncation. */
struct pl_error *pl_images_special(struct pl_images *images, enum pl_image_kind kind,
                                   struct pl_image **image);
/* Code that exists only in the memory of process `pid`; PL_NONE for the kernel's. */
struct pl_error *pl_images_jit(struct pl_images *images, uint32_t pid, struct pl_image **image);

/* A file that was written to while the analysis read it, or null. */
const char *pl_images_changed_file(const struct pl_images *images);

#endif
