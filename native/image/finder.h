/* Where an image's files are looked for, and in what order. docs/symbols.md lists the places. */
#ifndef PL_IMAGE_FINDER_H
#define PL_IMAGE_FINDER_H

#include "image/image.h"

/* Sets the image's `code`, `debug` and `status`. */
struct pl_error *pl_find_image_files(struct pl_image *image);
/* Sets up the image's `dwarf`, with the files that its debug file refers to. */
struct pl_error *pl_find_dwarf_files(struct pl_image *image);
/* Reads the perf map or jitdump file of JIT code. */
struct pl_error *pl_find_jit_file(struct pl_image *image);

#endif
