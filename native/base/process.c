/* Child processes, sockets and signals. */
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum {
    CRASH_STACK_SIZE = 128 << 10,
    MOST_WATCHED = 8,
};

static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP};

/* A signal handler has no other way to its context. */
static void (*volatile interrupt_handler)(void *context);
static void *volatile interrupt_context;
static void (*volatile crash_handler)(void);

static int plan_descriptors(const struct pl_spawn *spawn, posix_spawn_file_actions_t *actions)
{
    int failure = 0;
    for (int fd = 0; fd < PL_CHANNEL_FD && !failure; fd++) {
        if (spawn->streams[fd] == PL_SPAWN_NULL)
            failure = posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0);
        else if (spawn->streams[fd] >= 0)
            failure = posix_spawn_file_actions_adddup2(actions, spawn->streams[fd], fd);
    }
    bool has_channel = spawn->channel >= 0;
    if (has_channel && !failure)
        failure = posix_spawn_file_actions_adddup2(actions, spawn->channel, PL_CHANNEL_FD);
    return failure ? failure
                   : posix_spawn_file_actions_addclosefrom_np(actions, PL_CHANNEL_FD + has_channel);
}

struct pl_error *pl_process_spawn(const struct pl_spawn *spawn, int *pid)
{
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (spawn->detaches ? POSIX_SPAWN_SETSID : 0));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = plan_descriptors(spawn, &actions);
    pid_t child = 0;
    if (!failure)
        failure = posix_spawnp(&child, spawn->arguments[0], &actions, &attributes,
                               (char *const *)spawn->arguments,
                               spawn->environment ? (char *const *)spawn->environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        return pl_error_from_errno(failure, "cannot start %s", spawn->arguments[0]);
    *pid = child;
    return NULL;
}

const char **pl_environment_with(const char *setting)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const char **list = calloc(count + 2, sizeof *list);
    size_t name_length = strcspn(setting, "=") + 1;
    bool is_set = false;
    for (size_t i = 0; list && i < count; i++) {
        list[i] = environ[i];
        is_set |= strncmp(list[i], setting, name_length) == 0;
    }
    if (list && !is_set)
        list[count] = setting;
    return list;
}

struct pl_process_end pl_process_wait(int pid)
{
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return (struct pl_process_end){.status = -1};
    if (WIFSIGNALED(status))
        return (struct pl_process_end){.status = -1, .signal = WTERMSIG(status)};
    return (struct pl_process_end){.status = WEXITSTATUS(status)};
}

void pl_process_kill(int pid)
{
    if (pid > 0)
        kill(pid, SIGKILL);
}

char *pl_own_executable(void)
{
    return pl_path_resolve("/proc/self/exe");
}

bool pl_is_terminal(int fd)
{
    return isatty(fd);
}

struct pl_error *pl_socket_pair(int fds[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
        return pl_error_from_errno(errno, "cannot create a socket");
    return NULL;
}

bool pl_socket_send(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(send(fd, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

size_t pl_socket_receive(int fd, void *data, size_t size)
{
    ssize_t received = TEMP_FAILURE_RETRY(read(fd, data, size));
    return received < 0 ? 0 : (size_t)received;
}

void pl_socket_hang_up(int fd)
{
    shutdown(fd, SHUT_RDWR);
}

bool pl_wait_readable(int fd, int timeout_ms)
{
    return pl_wait_for_any(&fd, 1, timeout_ms) >= 0;
}

int pl_wait_for_any(const int *fds, size_t count, int timeout_ms)
{
    struct pollfd watched[MOST_WATCHED];
    count = PL_MIN(count, (size_t)MOST_WATCHED);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = fds[i], .events = POLLIN};
    if (poll(watched, count, timeout_ms) <= 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (watched[i].revents)
            return fds[i];
    }
    return -1;
}

static void handle_interrupt(int signal_number)
{
    (void)signal_number;
    int saved_errno = errno;
    if (interrupt_handler)
        interrupt_handler(interrupt_context);
    errno = saved_errno;
}

static void mask_interrupts(int how)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < PL_COUNT_OF(INTERRUPTS); i++)
        sigaddset(&set, INTERRUPTS[i]);
    pthread_sigmask(how, &set, NULL);
}

void pl_hold_interrupts(void)
{
    mask_interrupts(SIG_BLOCK);
}

void pl_on_interrupt(void (*handler)(void *context), void *context)
{
    interrupt_handler = NULL;
    interrupt_context = context;
    interrupt_handler = handler;
    struct sigaction action = {.sa_handler = handler ? handle_interrupt : SIG_DFL,
                               .sa_flags = SA_RESTART};
    for (size_t i = 0; i < PL_COUNT_OF(INTERRUPTS); i++) {
        struct sigaction before;
        sigaction(INTERRUPTS[i], NULL, &before);
        bool under_nohup = INTERRUPTS[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(INTERRUPTS[i], &action, NULL);
    }
    mask_interrupts(SIG_UNBLOCK);
}

static void handle_crash(int signal_number)
{
    crash_handler();
    raise(signal_number);
}

void pl_on_crash(void (*handler)(void))
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    crash_handler = handler;
    struct sigaction action = {.sa_handler = handle_crash,
                               .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    for (size_t i = 0; i < PL_COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
}

void *pl_crash_stack_install(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return NULL;
    stack = (stack_t){.ss_sp = malloc(CRASH_STACK_SIZE), .ss_size = CRASH_STACK_SIZE};
    if (stack.ss_sp)
        sigaltstack(&stack, NULL);
    return stack.ss_sp;
}

void pl_crash_stack_remove(void *memory)
{
    if (memory)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(memory);
}

void pl_keep_from_children(int fd)
{
    fcntl(fd, F_SETFD, FD_CLOEXEC);
}

void pl_exit_at_once(int status)
{
    _exit(status);
}
