/* Orphans fall to the guard, so it can find every descendant. It spares those that have made a
 * session of their own, as daemons do, and all of them if the command exits by itself. */
#include "agent/guard.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/system.h"
#include "base/clock.h"

enum {
    STAT_PARENT = 4,
    INHERITED_DESCRIPTORS = 256,
    DEEPEST_FAMILY = 1024,
    LOOK_MS = 50,
    GRACE_MS = 2000, /* between SIGTERM and SIGKILL, and again until it gives up */
};

struct guard {
    pid_t command;
    pid_t first_session; /* the command's, unless it has made its own */
    int signal_fd;
    bool has_reaped_command;
    struct pl_process_end end;
};

/* Returns whether any child is left. */
static bool reap(struct guard *guard)
{
    struct signalfd_siginfo unused;
    while (read(guard->signal_fd, &unused, sizeof unused) > 0)
        continue;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != guard->command || guard->has_reaped_command)
            continue;
        guard->has_reaped_command = true;
        guard->end = WIFSIGNALED(status)
                         ? (struct pl_process_end){.status = -1, .signal = WTERMSIG(status)}
                         : (struct pl_process_end){.status = WEXITSTATUS(status)};
    }
    return pid == 0;
}

static bool is_in_charge_of(const struct guard *guard, pid_t pid)
{
    pid_t session = getsid(pid);
    if (session != guard->first_session && session != guard->command)
        return false;
    for (unsigned depth = 0; depth < DEEPEST_FAMILY && pid > 1; depth++) {
        pid = (pid_t)pl_process_stat_field((uint32_t)pid, STAT_PARENT);
        if (pid == getpid())
            return true;
    }
    return false;
}

/* The /proc of another pid namespace has other numbers. */
static bool is_own_proc(void)
{
    char self[sizeof "4294967295"] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

/* Returns whether there was anyone to signal. Signal 0 only asks that. */
static bool signal_family(const struct guard *guard, int signal_number)
{
    bool has_any = !guard->has_reaped_command && kill(guard->command, signal_number) == 0;
    DIR *processes = is_own_proc() ? opendir("/proc") : NULL;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 1 && pid != guard->command && is_in_charge_of(guard, pid))
            has_any |= kill(pid, signal_number) == 0;
    }
    if (processes)
        closedir(processes);
    return has_any;
}

static void await_family(struct guard *guard, int signal_number)
{
    uint64_t deadline_ns = pl_clock_monotonic_ns() + GRACE_MS * PL_NS_PER_MS;
    while (reap(guard) && signal_family(guard, signal_number) &&
           pl_clock_monotonic_ns() < deadline_ns)
        pl_wait_readable(guard->signal_fd, LOOK_MS);
}

static void stand_guard(struct guard *guard, int agent_fd)
{
    int watched[] = {guard->signal_fd, agent_fd};
    for (bool must_end = false; !must_end;) {
        must_end = pl_wait_for_any(watched, PL_COUNT_OF(watched),
                                   guard->signal_fd < 0 ? LOOK_MS : -1) == agent_fd;
        reap(guard);
        must_end |= guard->end.signal != 0; /* such as by Ctrl-C, which ends the capture too */
        if (guard->has_reaped_command && !must_end)
            return;
    }
    signal_family(guard, SIGTERM);
    await_family(guard, 0);
    await_family(guard, SIGKILL);
}

void pl_guard_fork(int agent_fd)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct guard guard = {.first_session = getsid(0), .command = fork()};
    if (guard.command == 0)
        return;
    struct pl_guard_greeting greeting = {guard.command, errno};
    /* So that what kills the agent by its name or its group misses the guard. With only a group of
     * its own, the command's exit could orphan the caller's group, which the kernel may hang up. */
    prctl(PR_SET_NAME, "pathline-guard");
    setsid();
    /* Above all the link, whose end tells the host of the agent's. */
    for (int fd = 0; fd < INHERITED_DESCRIPTORS; fd++) {
        if (fd != agent_fd)
            close(fd);
    }
    pl_socket_send(agent_fd, &greeting, sizeof greeting);
    if (guard.command > 0) {
        sigemptyset(&signals);
        sigaddset(&signals, SIGCHLD);
        guard.signal_fd = signalfd(-1, &signals, SFD_NONBLOCK);
        stand_guard(&guard, agent_fd);
        pl_socket_send(agent_fd, &guard.end, sizeof guard.end);
    }
    _exit(EXIT_SUCCESS);
}
