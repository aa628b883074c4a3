/* What a configuration file may hold, given that someone else may have written it. */
#ifndef PL_CAPTURE_SHAREABLE_H
#define PL_CAPTURE_SHAREABLE_H

#include "base/error.h"
#include "pathline/capture.h"

/* Fails if the options could weaken ssh, or if merely connecting with them could run a program of
 * their choice on the host. `path` is only for messages. */
struct pl_error *pl_check_shareable(const struct pl_capture_options *options, const char *path);

#endif
