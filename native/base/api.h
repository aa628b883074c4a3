/* Support for the public functions: cancellation tokens and size-prefixed options. */
#ifndef PL_BASE_API_H
#define PL_BASE_API_H

#include "base/error.h"

/* The cancellation error once it has been requested. Accepts null. */
struct pl_error *pl_cancel_check(struct pl_cancel *cancel);

/* Copies a caller's size-prefixed options, zeroing the fields that its version lacks. Fails if it
 * sets a field that this version lacks. Null `given` means all defaults. */
struct pl_error *pl_options_copy(const void *given, void *copy, size_t copy_size);
/* The same for one element of an array. The first element's size is the distance between them. */
struct pl_error *pl_options_copy_item(const void *array, size_t index, void *copy,
                                      size_t copy_size);
/* The other way: fills the caller's options, unless a field that is set lies beyond their size. */
struct pl_error *pl_options_return(const void *ours, void *given);

/* Fails if `flags` has a bit that `known` lacks. */
struct pl_error *pl_flags_check(uint32_t flags, uint32_t known);

#endif
