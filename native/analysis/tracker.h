/* Follows processes and threads through fork, exec and exit, with the mappings that they have at
 * each moment. Those that have events of their own are entered in the report. */
#ifndef PL_ANALYSIS_TRACKER_H
#define PL_ANALYSIS_TRACKER_H

#include "image/images.h"
#include "unwind/address_space.h"

struct pl_process {
    uint32_t pid;
    uint32_t id; /* in the report, or PL_NONE */
    uint32_t live_threads;
    const char *name; /* null when unknown */
    struct pl_address_space space;
};

struct pl_thread {
    struct pl_process *process;
    uint32_t tid;
    uint32_t id; /* in the report, or PL_NONE */
    bool has_exited;
    const char *name;
};

enum {
    PL_EXITED_PROCESSES_KEPT = 1024
};

/* Start from a zeroed one with `images` and `model` set. */
struct pl_tracker {
    struct pl_images *images;
    struct pl_model *model;
    struct pl_arena arena;
    struct pl_address_space kernel;
    PL_VECTOR(struct pl_process *) processes;
    PL_VECTOR(struct pl_thread *) threads;
    struct pl_map processes_by_pid;
    struct pl_map threads_by_tid;
    /* A process can be sampled for a moment after its exit, so its mappings are freed later. */
    struct pl_process *exited[PL_EXITED_PROCESSES_KEPT];
    size_t exit_count;
    size_t uncounted_mappings; /* inherited since all were last counted */
};

void pl_tracker_deinit(struct pl_tracker *tracker);

/* Null for a process that is not known yet. */
const struct pl_address_space *pl_tracker_space(const struct pl_tracker *tracker, uint32_t pid);

/* Takes in a mapping, a name, a fork, an exit or a kernel symbol. */
struct pl_error *pl_tracker_apply(struct pl_tracker *tracker, const struct pl_event *event);

/* The thread that an event belongs to, entered in the report. */
struct pl_error *pl_tracker_thread(struct pl_tracker *tracker, const struct pl_event *event,
                                   struct pl_thread **result);

/* The thread that has this number now, or null. */
const struct pl_thread *pl_tracker_find_thread(const struct pl_tracker *tracker, uint32_t tid);
/* The id in the report of the thread that has this number now, or PL_NONE. */
uint32_t pl_tracker_id(const struct pl_tracker *tracker, uint32_t tid);
bool pl_tracker_has_entered(const struct pl_tracker *tracker, uint32_t tid);

/* Gives the report's threads and processes their latest names. */
struct pl_error *pl_tracker_name_all(struct pl_tracker *tracker);

#endif
