/* Usage: old_kernel VERSION COMMAND...
 * Runs a command for which perf_event_open refuses what Linux VERSION (314 for 3.14) lacked, as
 * that kernel did. A VERSION below 0 refuses every call, with that number as the error. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int version;
static int listener;

static int refusal(const struct perf_event_attr *attr)
{
    if (version < 0)
        return -version;
    int is_too_new = (version < 315 && (attr->sample_type & PERF_SAMPLE_REGS_USER)) ||
                     (version < 316 && (attr->mmap2 || attr->comm_exec)) ||
                     (version < 401 && attr->use_clockid) ||
                     (version < 403 && attr->context_switch) || (version < 501 && attr->ksymbol) ||
                     (version < 512 && attr->build_id) ||
                     (version < 600 && (attr->read_format & PERF_FORMAT_LOST));
    if (version < 408 && attr->sample_max_stack)
        return E2BIG;
    return is_too_new ? EINVAL : 0;
}

static void *answer_calls(void *unused)
{
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        char path[64];
        snprintf(path, sizeof path, "/proc/%u/mem", call.pid);
        struct perf_event_attr attr;
        int fd = open(path, O_RDONLY);
        int failure =
            pread(fd, &attr, sizeof attr, (off_t)call.data.args[0]) > 0 ? refusal(&attr) : EFAULT;
        close(fd);
        struct seccomp_notif_resp answer = {.id = call.id,
                                            .error = -failure,
                                            .flags =
                                                failure ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

int main(int count, char **words)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                            &program);
    if (count < 3 || listener < 0)
        return 125;
    version = (int)strtol(words[1], NULL, 10);
    pid_t child = fork();
    if (child == 0) {
        execvp(words[2], words + 2);
        _exit(127);
    }
    pthread_t thread;
    pthread_create(&thread, NULL, answer_calls, NULL);
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 126;
}
