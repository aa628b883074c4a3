/* Turns the names that linkers use into those that people wrote. */
#ifndef PL_IMAGE_DEMANGLE_H
#define PL_IMAGE_DEMANGLE_H

#include "base/memory.h"

bool pl_is_mangled(const char *symbol);

/* Demangles C++ and Rust, and drops a symbol version. Null when memory runs out. */
const char *pl_demangle(struct pl_arena *arena, const char *symbol);

/* Like it, but without what the compiler appends to the parts and clones of a
 * function: ".cold", ".constprop.0", ".lto_priv.0" and so on. */
const char *pl_demangle_function(struct pl_arena *arena, const char *symbol);

#endif
