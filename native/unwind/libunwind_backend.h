/* libunwind as a second opinion, on samples of the host's own architecture. It shares nothing with
 * the built-in unwinder but the mappings, and reads only .eh_frame. */
#ifndef PL_UNWIND_LIBUNWIND_BACKEND_H
#define PL_UNWIND_LIBUNWIND_BACKEND_H

#include "unwind/unwinder.h"

struct pl_error *pl_libunwind_create(struct pl_frames *frames, struct pl_libunwind **result);
/* Accepts null. */
void pl_libunwind_destroy(struct pl_libunwind *libunwind);

/* Adds the callers of the last frame in `unwound`, and says why it stopped. */
struct pl_error *pl_libunwind_unwind(struct pl_libunwind *state, struct pl_address_space *space,
                                     const struct pl_registers *registers,
                                     const struct pl_stack_copy *stack, struct pl_unwound *unwound,
                                     enum pl_truncation *reason);

#endif
