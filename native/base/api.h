/* Support for the public functions: cancellation tokens and size-prefixed options. */
#ifndef PL_BASE_API_H
#define PL_BASE_API_H

#include "base/error.h"

/* The cancellation error once it has been requested. Accepts null. */
struct pl_error *pl_cancel_check(struct pl_cancel *cancel);

/* Copies a caller's size-prefixed options, zeroing the fields that its version lacks. Fails if it
 * sets a field that this version lacks. Null `given` means all defaults. */
struct pl_error *pl_options_copy(const void *given, void *copy, size_t copy_size);

#endif
