/* The frames of DS-5's kernel driver, which the daemon's polling of /proc also uses. Both functions
 * pass over frames of other types. */
#ifndef PL_SOURCE_APC_DRIVER_H
#define PL_SOURCE_APC_DRIVER_H

#include "source/apc/pass.h"

/* Learns the names of files and the process of each thread. */
struct pl_error *pl_apc_driver_describe(struct pl_apc_description *description, uint32_t type,
                                        struct pl_cursor body);
struct pl_error *pl_apc_driver_take(struct pl_apc_pass *pass, uint32_t type,
                                    struct pl_cursor *body);

/* Null for one that has no name. */
const char *pl_apc_cookie_name(const struct pl_apc_description *description, uint32_t cookie);

#endif
