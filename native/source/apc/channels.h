/* The byte streams that gatord passes on unread: annotations and ftrace. */
#ifndef PL_SOURCE_APC_CHANNELS_H
#define PL_SOURCE_APC_CHANNELS_H

#include "source/apc/pass.h"

struct pl_error *pl_apc_channels_take(struct pl_apc_pass *pass, struct pl_cursor *body);

#endif
