/* The process between the agent and the command. It ends the command, with all that this started,
 * when the agent asks for that or dies. */
#ifndef PL_AGENT_GUARD_H
#define PL_AGENT_GUARD_H

#include "base/process.h"

/* The guard's first word on its socket. Its last is a struct pl_process_end. */
struct pl_guard_greeting {
    int command_pid; /* negative if there is none */
    int failure;     /* an errno */
};

/* For a child of the agent: forks, and returns only in the command's process. The guard exits when
 * the command has ended. Closing the other end of `agent_fd` is the order to end it. */
void pl_guard_fork(int agent_fd);

#endif
