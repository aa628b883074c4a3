/* The attachment that names global variables: a version byte, then an entry for each. */
#ifndef PL_REPORT_VARIABLES_H
#define PL_REPORT_VARIABLES_H

#include "base/buffer.h"
#include "base/cursor.h"

enum {
    PL_VARIABLES_VERSION = 1
};

struct pl_variable {
    uint64_t runtime_addr;
    uint64_t size;
    uint32_t process; /* PL_NONE for the kernel */
    const char *name;
};

static inline void pl_variable_encode(const struct pl_variable *variable, struct pl_buffer *stored)
{
    pl_buffer_put_u64(stored, variable->runtime_addr);
    pl_buffer_put_u64(stored, variable->size);
    pl_buffer_put_u32(stored, variable->process);
    pl_buffer_put_string(stored, variable->name);
}

/* False at the end. The name points into the cursor's bytes. */
static inline bool pl_variable_decode(struct pl_cursor *stored, struct pl_variable *variable)
{
    variable->runtime_addr = pl_cursor_u64(stored);
    variable->size = pl_cursor_u64(stored);
    variable->process = pl_cursor_u32(stored);
    variable->name = pl_cursor_string(stored);
    return !stored->failed;
}

#endif
