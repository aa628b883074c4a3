/* The perf map and jitdump files of processes that generate code. They are copied last, when they
 * are whole. */
#ifndef PL_AGENT_JIT_H
#define PL_AGENT_JIT_H

#include "agent/transfer.h"

/* Zeroed, the process has generated no code. */
struct pl_jit_notes {
    bool is_active;
    int folder_fd; /* its own /tmp, if that is not the agent's */
    int dump_fd;
    uint32_t inner_pid; /* in its own namespace */
    uint32_t uid;
    uint64_t born_wall_ns; /* a map from before this is another process's */
};

void pl_jit_notes_deinit(struct pl_jit_notes *jit);

/* The process has mapped executable memory at `path` that is no ELF file. */
void pl_jit_notes_add_mapping(struct pl_jit_notes *jit, uint32_t pid, const char *path);
/* Queues the files that it has written. */
struct pl_error *pl_jit_notes_collect(struct pl_jit_notes *jit, uint32_t pid,
                                      struct pl_transfers *transfers);

#endif
