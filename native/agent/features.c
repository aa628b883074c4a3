/* Probes the kernel's perf features. */
#include "agent/features.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "agent/system.h"

enum {
    PARANOID_OWN_PROGRAMS = 2,
    PROBE_STACK_BYTES = 64,
};

struct perf_event_attr pl_attr_blank(const struct pl_features *features)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .exclude_kernel = 1,
        .sample_id_all = 1,
        .use_clockid = features->monotonic_clock,
        .clockid = features->monotonic_clock ? CLOCK_MONOTONIC : 0,
    };
}

int pl_perf_open(const struct perf_event_attr *attr, int pid, int cpu, int group_fd)
{
    struct perf_event_attr copy = *attr; /* the kernel writes to it when it refuses the size */
    return (int)syscall(SYS_perf_event_open, &copy, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
}

static bool can_open(const struct perf_event_attr *attr, int pid, int cpu)
{
    int fd = pl_perf_open(attr, pid, cpu, -1);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

bool pl_perf_can_open(const struct perf_event_attr *attr, int cpu)
{
    return can_open(attr, 0, cpu);
}

int pl_paranoid_level(void)
{
    return (int)pl_system_number(PARANOID_OWN_PROGRAMS, "/proc/sys/kernel/perf_event_paranoid");
}

struct pl_error *pl_paranoid_error(const char *action, int level)
{
    int paranoid = pl_paranoid_level();
    if (paranoid > level && geteuid() != 0)
        return pl_error_advise(
            pl_error_create(PL_ERROR_PERMISSION,
                            "the kernel does not let this user %s: perf_event_paranoid is %d",
                            action, paranoid),
            "run `sudo sysctl kernel.perf_event_paranoid=%d` on the target, or add --sudo", level);
    return pl_error_advise(
        pl_error_create(PL_ERROR_PERMISSION,
                        "the kernel does not let this user %s, with perf_event_paranoid at %d; a "
                        "container or a security module may forbid perf_event_open",
                        action, paranoid),
        "check that `sysctl kernel.perf_event_paranoid` is at most %d, and give a container "
        "CAP_PERFMON and a seccomp profile that allows perf_event_open",
        level);
}

static struct pl_error *explain_total_refusal(int failure)
{
    if (failure == EACCES || failure == EPERM)
        return pl_paranoid_error("sample programs", PARANOID_OWN_PROGRAMS);
    if (failure == ENOSYS)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "the target's kernel has no perf_event_open"),
            "build the kernel with CONFIG_PERF_EVENTS=y");
    if (failure == EINVAL || failure == ENOENT)
        return pl_error_advise(
            pl_error_create(PL_ERROR_UNSUPPORTED, "the target's perf_event_open is too old"),
            "use Linux 3.14 or later");
    return pl_error_from_errno(failure, "cannot open a perf event");
}

struct pl_error *pl_features_probe(struct pl_features *features)
{
    const struct perf_event_attr blank = pl_attr_blank(&(struct pl_features){0});
    if (!pl_perf_can_open(&blank, -1))
        return explain_total_refusal(errno);
    struct perf_event_attr attr;
#define PROBE(...) (attr = blank, __VA_ARGS__, pl_perf_can_open(&attr, -1))
    features->mapping_inodes = PROBE(attr.mmap = 1, attr.mmap2 = 1);
    features->exec_flag = PROBE(attr.comm = 1, attr.comm_exec = 1);
    features->monotonic_clock = PROBE(attr.use_clockid = 1, attr.clockid = CLOCK_MONOTONIC);
    features->switches = PROBE(attr.context_switch = 1);
    features->kernel_symbols = PROBE(attr.ksymbol = 1);
    features->build_ids = PROBE(attr.mmap = 1, attr.mmap2 = 1, attr.build_id = 1);
    features->user_stacks =
        PROBE(attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
              attr.sample_regs_user = 1, attr.sample_stack_user = PROBE_STACK_BYTES);
    features->may_see_kernel = PROBE(attr.exclude_kernel = 0);
#undef PROBE
    features->may_see_all = can_open(&blank, -1, sched_getcpu());
    return NULL;
}
