/* Reaches an agent that listens. */
#ifndef PL_TARGET_TCP_H
#define PL_TARGET_TCP_H

#include "target/connection.h"

struct pl_error *pl_connect_through_tcp(struct pl_connection *connection,
                                        const struct pl_route *route);

#endif
