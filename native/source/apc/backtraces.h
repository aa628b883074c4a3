/* The samples of DS-5's kernel driver. */
#ifndef PL_SOURCE_APC_BACKTRACES_H
#define PL_SOURCE_APC_BACKTRACES_H

#include "source/apc/pass.h"

struct pl_error *pl_apc_backtraces_take(struct pl_apc_pass *pass, struct pl_cursor *body);

#endif
