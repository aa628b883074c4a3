/* Where the kernel and its modules were loaded, and the symbols that the kernel itself lists. */
#ifndef PL_IMAGE_KERNEL_H
#define PL_IMAGE_KERNEL_H

#include "image/image.h"

/* For a kernel or a module whose file was found. If it cannot be placed, the file is given up. */
struct pl_error *pl_kernel_place(struct pl_image *image);
/* For one that has no file with symbols. */
struct pl_error *pl_kernel_add_symbols(struct pl_image *image);
/* Starts reading this machine's kallsyms, if they are likely to be needed. */
struct pl_error *pl_kernel_read_ahead(struct pl_image *kernel);

#endif
