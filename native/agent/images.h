/* The files that profiled processes map: finds each while its process lives, whatever its path has
 * come to mean, and has those that samples touch copied into the capture. */
#ifndef PL_AGENT_IMAGES_H
#define PL_AGENT_IMAGES_H

#include "agent/transfer.h"
#include "wire/event.h"

enum pl_mapped_image_state {
    PL_MAPPED_UNSEEN,  /* it has not been found so far */
    PL_MAPPED_WAITING, /* for a sample */
    PL_MAPPED_SETTLED, /* copied, or not to be */
    PL_MAPPED_NOT_ELF,
};

struct pl_mapped_image {
    enum pl_mapped_image_state state;
    const char *path;
    uint64_t inode;
    struct pl_build_id build_id;
    struct pl_file_info info;
    int fd;             /* held, so that deleting the file does not lose it */
    const char *source; /* where it was found, for when there was no descriptor to spare */
};

/* Zeroed but for the first two, it is ready. */
struct pl_mapped_images {
    struct pl_transfers *transfers;
    uint64_t kept; /* enum pl_kept_images */
    struct pl_interner keys;
    PL_VECTOR(struct pl_mapped_image) images;
    struct pl_arena arena;
    size_t held;
};

void pl_mapped_images_deinit(struct pl_mapped_images *images);

/* Gives the mapping its file's build-id and inode, where the kernel did not. `*image` is its index,
 * or PL_NONE if it maps no file. `parent_pid` is looked through when the process has gone. */
struct pl_error *pl_mapped_images_identify(struct pl_mapped_images *images, uint32_t pid,
                                           uint32_t parent_pid, uint64_t device,
                                           struct pl_mapping_event *mapping, uint32_t *image);
struct pl_error *pl_mapped_images_note_sampled(struct pl_mapped_images *images, uint32_t index);

/* Opens a regular file, and nothing else, that `path` names inside a process's root; or gives -1.
 */
int pl_open_in_process(uint32_t pid, const char *path);
/* False if the file is no ELF file. */
bool pl_read_build_id(int fd, struct pl_build_id *build_id);

#endif
