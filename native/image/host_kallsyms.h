/* The symbols of the running kernel, for recordings of this machine that carry none. */
#ifndef PL_IMAGE_HOST_KALLSYMS_H
#define PL_IMAGE_HOST_KALLSYMS_H

#include "image/kallsyms.h"

#define PL_HOST_KALLSYMS "/proc/kallsyms"

enum {
    PL_LARGEST_KALLSYMS = 256 << 20
};

/* Leaves `kallsyms` empty if the kernel hides them. */
struct pl_error *pl_host_kallsyms_read(bool uses_cache, struct pl_kallsyms *kallsyms);

#endif
