/* Turns a sample into its frames: the kernel's half, then the program's. */
#ifndef PL_UNWIND_UNWINDER_H
#define PL_UNWIND_UNWINDER_H

#include "unwind/frames.h"

enum {
    PL_DEEPEST_STACK = 8192
};

struct pl_unwound {
    uint32_t frames[PL_DEEPEST_STACK]; /* leaf first */
    size_t count;
    enum pl_truncation truncation;
    bool skips_caller;      /* the chain of frame pointers is known to leave one out */
    uint64_t stack_pointer; /* the program's; 0 when it was not recorded */
};

struct pl_unwind_context {
    struct pl_frames *frames;
    struct pl_address_space *kernel;
    struct pl_libunwind *libunwind; /* null unless it is to be used instead */
};

/* There is always at least the leaf. */
struct pl_error *pl_unwind(const struct pl_unwind_context *unwinder, struct pl_address_space *space,
                           const struct pl_sample_event *sample, struct pl_unwound *unwound);

#endif
