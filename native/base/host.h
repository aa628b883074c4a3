/* What this machine is, to tell whether a recording was made on it. */
#ifndef PL_BASE_HOST_H
#define PL_BASE_HOST_H

#include "base/build_id.h"

enum {
    PL_HOST_TEXT_SIZE = 65
};

struct pl_host {
    char name[PL_HOST_TEXT_SIZE];
    char kernel_release[PL_HOST_TEXT_SIZE];
};

struct pl_host pl_host_describe(void);
struct pl_build_id pl_host_kernel_build_id(void);
/* The ELF image that the kernel maps into this process; empty if there is none. */
struct pl_bytes pl_host_vdso(void);

#endif
