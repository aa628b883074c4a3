/* What the agent keeps of each live process: just enough to tell which images its samples touch,
 * and where its stacks end. */
#ifndef PL_AGENT_PROCESSES_H
#define PL_AGENT_PROCESSES_H

#include "agent/images.h"
#include "agent/jit.h"
#include "agent/records.h"

struct pl_code_range {
    uint64_t start;
    uint64_t end;
    uint32_t image;
};

struct pl_live_process {
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t sweeps_since_exit; /* 0 while its first thread lives */
    bool is_sampled;
    PL_VECTOR(struct pl_code_range) unsampled; /* sorted */
    struct pl_jit_notes jit;
};

enum {
    PL_STACK_TOP_SLOTS = 4096
};

struct pl_stack_top {
    uint32_t tid;
    uint32_t tries;
    uint64_t top;
};

/* Zeroed but for the first three, it is ready. */
struct pl_live_processes {
    struct pl_mapped_images *images;
    struct pl_records *records;
    bool copies_whole_stacks;
    PL_VECTOR(struct pl_live_process) processes;
    struct pl_map by_pid;
    struct pl_stack_top stack_tops[PL_STACK_TOP_SLOTS];
};

void pl_live_processes_deinit(struct pl_live_processes *processes);

/* Takes a mapping, a name, a fork or an exit, in order of time, and records it. */
struct pl_error *pl_live_processes_track(struct pl_live_processes *processes,
                                         struct pl_event *event, uint64_t device);
/* Records the threads and mappings that a process has now, as of `time_ns`: 0 for one that ran
 * before the capture. */
struct pl_error *pl_live_processes_describe(struct pl_live_processes *processes, uint32_t pid,
                                            uint64_t time_ns);
/* Cuts the sample's stack copy down to the part in use, and keeps the images that it touches. */
struct pl_error *pl_live_processes_take_sample(struct pl_live_processes *processes,
                                               struct pl_event *event,
                                               uint32_t stack_pointer_register);
/* Keeps all that a process has mapped, for samples that the agent cannot look into. */
struct pl_error *pl_live_processes_keep_images(struct pl_live_processes *processes, uint32_t pid);
/* Forgets the processes that have ended, or at the end all of them, and takes their JIT files. */
struct pl_error *pl_live_processes_sweep(struct pl_live_processes *processes, bool is_end);

/* Numbers from a folder of /proc: all processes if `pid` is 0, otherwise its threads. */
struct pl_ids {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

struct pl_error *pl_list_ids(uint32_t pid, struct pl_ids *ids);
/* Whether any thread of it still runs. */
bool pl_process_is_alive(uint32_t pid);

#endif
