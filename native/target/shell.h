/* Starts an agent through a shell: on a board, over the user's own ssh, or here, through sudo. */
#ifndef PL_TARGET_SHELL_H
#define PL_TARGET_SHELL_H

#include "target/connection.h"

#define PL_SSH_SCHEME "ssh://"

struct pl_error *pl_connect_through_ssh(struct pl_connection *connection,
                                        const struct pl_route *route);
struct pl_error *pl_connect_through_sudo(struct pl_connection *connection,
                                         const struct pl_route *route);

#endif
