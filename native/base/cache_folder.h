/* The folders under $XDG_CACHE_HOME/pathline, whose files can be deleted at any time. */
#ifndef PL_BASE_CACHE_FOLDER_H
#define PL_BASE_CACHE_FOLDER_H

#include "base/compiler.h"

/* Allocated; null if the user has no home, or memory runs out. It may not exist yet. */
char *pl_cache_folder(const char *name);
/* Removes the files that were changed or touched longest ago, until the rest fit in `bytes`. */
void pl_cache_folder_trim(const char *folder, uint64_t bytes);

#endif
