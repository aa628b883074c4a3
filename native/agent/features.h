/* What this kernel's perf_event_open offers to this user, found by trying. */
#ifndef PL_AGENT_FEATURES_H
#define PL_AGENT_FEATURES_H

#include <linux/perf_event.h>

#include "base/error.h"

/* With the kernel that brought each. */
struct pl_features {
    bool mapping_inodes;  /* 3.16 */
    bool exec_flag;       /* 3.16 */
    bool monotonic_clock; /* 4.1 */
    bool switches;        /* 4.3 */
    bool kernel_symbols;  /* 5.1 */
    bool build_ids;       /* 5.12 */
    bool user_stacks;     /* 3.7 on x86, 3.13 on Arm, 3.15 on AArch64 */
    bool may_see_kernel;
    bool may_see_all;
};

/* Fails, with the reason, if no event can be opened at all. */
struct pl_error *pl_features_probe(struct pl_features *features);

/* A disabled event that counts nothing. Every event starts from it, so that all records have their
 * identifier, thread, time and core in the same places. */
struct perf_event_attr pl_attr_blank(const struct pl_features *features);
/* The descriptor, or -1 with errno. */
int pl_perf_open(const struct perf_event_attr *attr, int pid, int cpu, int group_fd);
/* Whether this process could open the event on itself; otherwise errno says why. */
bool pl_perf_can_open(const struct perf_event_attr *attr, int cpu);

/* The refusal to do `action`, which needs perf_event_paranoid to be at most `level`. */
struct pl_error *pl_paranoid_error(const char *action, int level);
int pl_paranoid_level(void);

#endif
