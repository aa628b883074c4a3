/* What was there when an .apc began: threads, mappings, modules and the values of levels. */
#ifndef PL_SOURCE_APC_PREMISES_H
#define PL_SOURCE_APC_PREMISES_H

#include "source/apc/description.h"

/* Passes over the messages that are about something else. */
struct pl_error *pl_apc_premises_take(struct pl_apc_description *description,
                                      const struct pl_gator_message *message);
/* gatord sends no list of modules, so their places come from the kernel's symbols. */
struct pl_error *pl_apc_premises_add_modules(struct pl_apc_description *description,
                                             const char *kallsyms);

#endif
