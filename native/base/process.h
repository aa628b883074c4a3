/* Child processes, the sockets that connect them, and signals. */
#ifndef PL_BASE_PROCESS_H
#define PL_BASE_PROCESS_H

#include "base/error.h"

enum {
    PL_SPAWN_NULL = -1,    /* /dev/null */
    PL_SPAWN_INHERIT = -2, /* this process's own */
    PL_CHANNEL_FD = 3,
};

struct pl_spawn {
    const char *const *arguments;   /* ends with null; the first is looked for on PATH */
    const char *const *environment; /* null for this process's own */
    int streams[3]; /* standard input, output and error: descriptors, or the above */
    int channel;    /* becomes PL_CHANNEL_FD in the child; negative for none */
    bool detaches;  /* from the terminal, and so from its Ctrl-C */
};

/* The child starts with default signal handling and no other descriptors. */
struct pl_error *pl_process_spawn(const struct pl_spawn *spawn, int *pid);

/* This process's environment and "NAME=VALUE", unless it sets NAME. The list is allocated, and the
 * texts are not. Null when memory runs out. */
const char **pl_environment_with(const char *setting);

struct pl_process_end {
    int status; /* -1 if it was killed, or if the program that we are part of reaped it */
    int signal; /* 0 unless it was killed */
};

struct pl_process_end pl_process_wait(int pid);
/* Safe in a signal handler. */
void pl_process_kill(int pid);

/* Allocated; null when /proc is not mounted. */
char *pl_own_executable(void);
bool pl_is_terminal(int fd);

struct pl_error *pl_socket_pair(int fds[2]);
/* Sends everything, without SIGPIPE. Safe in a signal handler. */
bool pl_socket_send(int fd, const void *data, size_t size);
/* Waits for something. 0 means that the other side has gone. */
size_t pl_socket_receive(int fd, void *data, size_t size);
/* Makes both sides see the end of the stream. Safe in a signal handler. */
void pl_socket_hang_up(int fd);
/* A negative timeout waits for ever. A signal ends the wait early. */
bool pl_wait_readable(int fd, int timeout_ms);
/* Returns the first of up to eight descriptors that is readable, or -1. */
int pl_wait_for_any(const int *fds, size_t count, int timeout_ms);

/* The rest is for Pathline's own executables: a library has no business with signals. */

/* Calls `handler`, as a signal handler, on SIGINT, SIGTERM and SIGHUP. Null restores the default.
 */
void pl_on_interrupt(void (*handler)(void *context), void *context);
/* Makes those signals wait for the next pl_on_interrupt, while its context comes into being. */
void pl_hold_interrupts(void);
/* Calls `handler` on the crashing thread, which then dies of its signal. */
void pl_on_crash(void (*handler)(void));
/* Lets that happen on this thread even when its stack has overflowed. */
void *pl_crash_stack_install(void);
void pl_crash_stack_remove(void *memory);
void pl_keep_from_children(int fd);
_Noreturn void pl_exit_at_once(int status);

#endif
