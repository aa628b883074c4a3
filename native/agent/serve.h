/* The agent's side of one conversation with a host. */
#ifndef PL_AGENT_SERVE_H
#define PL_AGENT_SERVE_H

#include "agent/link.h"

/* What the host may ask for. Whoever could start the agent may ask for anything. */
struct pl_policy {
    const char *token; /* if set, the host came over the network and must give this */
    bool allows_command;
    struct pl_bytes counter_file; /* from the target's own disk */
};

/* Whether its counter file can be read, so that a mistake shows before any host connects. */
struct pl_error *pl_policy_check(const struct pl_policy *policy);

/* Greets the host, does what it asks, and tells it any error. Returns the exit status. */
int pl_serve(int in_fd, int out_fd, const struct pl_policy *policy);

/* Does one operation. Errors are left to the caller. */
struct pl_error *pl_perform(struct pl_link *link, enum pl_operation operation,
                            const struct pl_settings *settings, const struct pl_policy *policy);

#endif
