/* The executable mappings of a process, or of the kernel, at one moment. */
#ifndef PL_UNWIND_ADDRESS_SPACE_H
#define PL_UNWIND_ADDRESS_SPACE_H

#include "base/map.h"
#include "image/image.h"

struct pl_mapping {
    uint64_t runtime_addr;
    uint64_t end;
    uint64_t offset;
    struct pl_image *image;
};

struct pl_mappings {
    PL_VECTOR(struct pl_mapping) list; /* by address, without overlaps */
};

/* Zeroed, it is empty. */
struct pl_address_space {
    struct pl_mappings files;
    struct pl_mappings jit_functions; /* they lie inside anonymous mappings, which change too */
    struct pl_image *jit;
    size_t jit_loads_applied;
    bool is_loading;           /* exec has begun, and none of the new program has run yet */
    struct pl_image *fallback; /* for the kernel: what holds the addresses outside its modules */
    /* Frames by runtime address: of interrupted instructions, and of return addresses. */
    struct pl_map known_frames[2];
    /* Those of the latter that a chain of frame pointers may hold, with nothing left to find out.
     * A value is twice the frame, plus one if that keeps no record. */
    struct pl_map familiar_callers;
};

void pl_address_space_deinit(struct pl_address_space *space);
/* Gives an empty `space` the mappings of `parent`. */
struct pl_error *pl_address_space_inherit(struct pl_address_space *space,
                                          const struct pl_address_space *parent);

/* Replaces whatever was mapped there. */
struct pl_error *pl_address_space_map(struct pl_address_space *space, struct pl_mapping mapping);
/* Maps the functions that the JIT compiler had loaded by `time_ns`. */
struct pl_error *pl_address_space_load_jit(struct pl_address_space *space, uint64_t time_ns);

/* Null when nothing is mapped there. */
const struct pl_mapping *pl_mappings_find(const struct pl_mappings *mappings,
                                          uint64_t runtime_addr);

/* Removes an AArch64 pointer authentication code, which lies above the highest mapping's bits. */
uint64_t pl_address_space_strip(const struct pl_address_space *space, uint64_t pointer);

#endif
