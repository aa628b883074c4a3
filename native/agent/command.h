/* The command that a capture starts. It waits at a gate until its events are open. */
#ifndef PL_AGENT_COMMAND_H
#define PL_AGENT_COMMAND_H

#include "agent/link.h"

enum {
    PL_COMMAND_STREAMS = 2
};

/* Zeroed, there is none. */
struct pl_profiled_command {
    int pid;
    const char *name;
    int gate_fd;
    int output_fds[PL_COMMAND_STREAMS]; /* negative unless the output is relayed */
    int guard_pid;
    int guard_fd;
    bool has_ended;
    uint64_t dropped_bytes;
};

struct pl_error *pl_command_prepare(struct pl_profiled_command *command,
                                    const struct pl_settings *settings, bool relays_output);
/* Fails if the program cannot be started. */
struct pl_error *pl_command_release(struct pl_profiled_command *command,
                                    const struct pl_settings *settings);
/* Passes its output on, or drops it if the host is behind, and sees whether it has ended. */
void pl_command_tend(struct pl_profiled_command *command, struct pl_link *link);
/* Asks it to end, if it still runs, and then makes it. */
void pl_command_end(struct pl_profiled_command *command, struct pl_link *link);

#endif
