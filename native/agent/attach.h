/* Joins processes that are already running. */
#ifndef PL_AGENT_ATTACH_H
#define PL_AGENT_ATTACH_H

#include "agent/drain.h"

/* Opens the events on every thread of a process, and describes it. */
struct pl_error *pl_attach_process(struct pl_drain *drain, uint32_t pid);
/* Describes every process, for a system-wide capture. */
struct pl_error *pl_describe_all_processes(struct pl_drain *drain);
/* Takes up the cores that have come online. */
struct pl_error *pl_follow_hotplug(struct pl_drain *drain);

/* The process that a thread belongs to; 0 if there is no such thread. */
uint32_t pl_process_of_thread(uint32_t tid);
/* The live processes whose name, or whose program's name, is `name`. */
struct pl_error *pl_find_processes(const char *name, struct pl_ids *pids);

#endif
