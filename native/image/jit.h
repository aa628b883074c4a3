/* What a just-in-time compiler says about its code: a perf map or a jitdump file. */
#ifndef PL_IMAGE_JIT_H
#define PL_IMAGE_JIT_H

#include "image/symbols.h"

/* Compiled code arriving at an address. */
struct pl_jit_load {
    uint64_t time_ns; /* on CLOCK_MONOTONIC; 0 in a perf map, which has no times */
    uint64_t runtime_addr;
    uint64_t size;
    /* Each function gets addresses of its own in the image, because a process reuses its. For a
     * jitdump they are the offsets of the code in the file. */
    uint64_t address;
};

struct pl_jit_line {
    uint64_t address;
    const char *file;
    uint32_t line;
};

/* Zeroed, it is empty. */
struct pl_jit {
    struct pl_buffer file;
    uint64_t last_address; /* of those made up for functions without code */
    bool has_code;
    bool has_times;
    bool is_ambiguous; /* an address was reused, and there are no times to tell when */
    PL_VECTOR(struct pl_jit_load) loads; /* oldest first */
    PL_VECTOR(struct pl_jit_line) lines; /* by address */
};

/* Reads as far as the file makes sense, and adds its functions to `symbols`. */
struct pl_error *pl_jit_read(struct pl_jit *jit, const char *path, struct pl_symbols *symbols);
struct pl_error *pl_jit_add_function(struct pl_jit *jit, struct pl_jit_load load, const char *name,
                                     struct pl_symbols *symbols);
void pl_jit_deinit(struct pl_jit *jit);

#endif
