/* The agent as a daemon that hosts reach over TCP. */
#ifndef PL_AGENT_LISTEN_H
#define PL_AGENT_LISTEN_H

#include "agent/serve.h"

/* Listens on "[ADDRESS:]PORT" or "ADDRESS", by default loopback and 8080, until it is interrupted.
 * Makes up a token, and prints it, if the policy has none. */
struct pl_error *pl_listen(const char *address, struct pl_policy policy);

#endif
