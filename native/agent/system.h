/* Reading what the kernel says about the target in /proc and /sys.
 *
 * If PATHLINE_SYSTEM_ROOT names a folder, a path that exists below it is used in place of the real
 * one. That is for containers that see the host's files elsewhere, and for made-up devices. */
#ifndef PL_AGENT_SYSTEM_H
#define PL_AGENT_SYSTEM_H

#include <limits.h>
#include <sched.h>

#include "base/arch.h"
#include "base/buffer.h"

#define PL_CPU_FOLDER "/sys/devices/system/cpu"
#define PL_PMU_FOLDER "/sys/bus/event_source/devices"

struct pl_line {
    char text[512];
};

/* Returns `result`, which is "" if the path is too long. */
const char *pl_system_path(char result[PATH_MAX], const char *format, ...) PL_PRINTF(2, 3);
/* Puts a file's contents in place of `text`, or leaves it empty. */
bool pl_system_read(struct pl_buffer *text, const char *format, ...) PL_PRINTF(2, 3);
/* A file's first line, without the space around it; empty if it cannot be read. */
struct pl_line pl_system_line(const char *format, ...) PL_PRINTF(1, 2);
int64_t pl_system_number(int64_t fallback, const char *format, ...) PL_PRINTF(2, 3);
/* The sorted list (see wire/payload.h) of a folder's names that match `pattern`, kept in `names`.
 */
struct pl_bytes pl_system_list(struct pl_buffer *names, const char *pattern, const char *format,
                               ...) PL_PRINTF(3, 4);

/* Like pl_system_read, for /proc/PID/NAME, and always from the real /proc. */
bool pl_process_read(struct pl_buffer *text, uint32_t pid, const char *name);
/* What follows `key` on the first line that starts with it, leading space aside; or null. */
const char *pl_find_key(const char *text, const char *key);
/* A numeric field of /proc/PID/stat, numbered as in proc(5); 0 when it cannot be read. */
uint64_t pl_process_stat_field(uint32_t pid, unsigned field);

/* From a list such as "0,2-3". */
cpu_set_t pl_cpus_parse(const char *list);
struct pl_line pl_cpus_format(const cpu_set_t *cpus);
cpu_set_t pl_cpus_online(void);
/* Those that are online or could come online. */
cpu_set_t pl_cpus_present(void);
/* The highest number in the set, plus one. */
uint32_t pl_cpus_end(const cpu_set_t *cpus);
/* Makes the agent run on one core, until it gives `before` to sched_setaffinity. */
bool pl_move_to_cpu(uint32_t cpu, cpu_set_t *before);

enum pl_arch pl_kernel_arch(void);

#endif
