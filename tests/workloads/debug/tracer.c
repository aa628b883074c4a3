/* A debugger in miniature, with the program that it debugs. It prints the program's pid, and then
 * obeys the lines "stop" and "go". It answers each with the monotonic times between which it acted.
 * One of the program's threads spins, and the other naps. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 2,
    NAP_US = 5000,
};

static int announcement[2];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *nap(void *unused)
{
    pid_t tid = (pid_t)syscall(SYS_gettid);
    if (write(announcement[1], &tid, sizeof tid) != sizeof tid)
        abort();
    for (;;)
        usleep(NAP_US);
    return unused;
}

static _Noreturn void run_program(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "debugged");
    pthread_t thread;
    pthread_create(&thread, NULL, nap, NULL);
    for (volatile unsigned turns = 0;; turns++)
        continue;
}

static void stop(pid_t thread)
{
    unsigned long message;
    ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    waitpid(thread, NULL, __WALL);
    /* Any request waits until the thread has left its core. */
    ptrace(PTRACE_GETEVENTMSG, thread, 0, &message);
}

int main(void)
{
    pid_t threads[THREAD_COUNT];
    if (pipe(announcement) != 0)
        return 1;
    threads[0] = fork();
    if (!threads[0])
        run_program();
    if (read(announcement[0], &threads[1], sizeof *threads) != sizeof *threads)
        return 1;
    for (int i = 0; i < THREAD_COUNT; i++) {
        if (ptrace(PTRACE_SEIZE, threads[i], 0, 0) != 0)
            return 1;
    }
    setlinebuf(stdout);
    printf("%d %d\n", threads[0], threads[1]);
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        int stops = strcmp(line, "stop\n") == 0;
        double before = now();
        for (int i = 0; i < THREAD_COUNT; i++) {
            if (stops)
                stop(threads[i]);
            else
                ptrace(PTRACE_CONT, threads[i], 0, 0);
        }
        printf("%.9f %.9f\n", before, now());
    }
    return 0;
}
