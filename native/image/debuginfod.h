/* Fetches files from the debuginfod servers that the user has named in DEBUGINFOD_URLS. */
#ifndef PL_IMAGE_DEBUGINFOD_H
#define PL_IMAGE_DEBUGINFOD_H

#include "base/build_id.h"

enum pl_debuginfod_part {
    PL_DEBUGINFOD_EXECUTABLE,
    PL_DEBUGINFOD_DEBUG_INFO,
};

bool pl_debuginfod_is_configured(void);
/* Allocates the path of the file in debuginfod's cache, or returns null and says why. */
char *pl_debuginfod_fetch(const struct pl_build_id *build_id, enum pl_debuginfod_part part,
                          const char **refusal);

#endif
