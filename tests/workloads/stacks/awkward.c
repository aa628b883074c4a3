/* Spends its time where unwinders stumble: in signal handlers, the vdso, PLT stubs, the kernel, a
 * cold part, a frame of varying size and a callback from the C library. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "burn.h"

#ifndef PHASE_MS
#define PHASE_MS 80
#endif

static volatile sig_atomic_t is_handled;
static volatile size_t varying_size = 100;

KEEP static void hot(void)
{
    SPIN()
}

KEEP static void plain_handler(int signal_number)
{
    FOR_MILLISECONDS (PHASE_MS)
        hot();
    is_handled = signal_number;
}

KEEP static void detailed_handler(int signal_number, siginfo_t *details, void *context)
{
    FOR_MILLISECONDS (PHASE_MS)
        hot();
    is_handled = signal_number && details && context;
}

KEEP static void interrupted(void)
{
    while (!is_handled)
        continue;
}

KEEP static void await_signal(const struct sigaction *action)
{
    is_handled = 0;
    sigaction(SIGVTALRM, action, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    interrupted();
    AFTER_CALL();
}

KEEP static void read_clock(void)
{
    struct timespec now;
    for (int i = 0; i < 1000; i++)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

KEEP static void call_through_plt(void)
{
    for (int i = 0; i < 100000; i++)
        fileno(stdin);
}

KEEP static void enter_kernel(int fd)
{
    static char zeros[1 << 20];
    if (read(fd, zeros, sizeof zeros) < 0)
        abort();
}

KEEP static void grow_frame(void)
{
    char *room = __builtin_alloca(varying_size);
    __asm__ volatile("" : : "r"(room) : "memory");
    hot();
    AFTER_CALL();
}

KEEP static int compare(const void *left, const void *right)
{
    hot();
    return *(const int *)left - *(const int *)right;
}

KEEP static void sort(void)
{
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof *numbers, compare);
    AFTER_CALL();
}

KEEP __attribute__((cold)) static void rarely(void)
{
    AFTER_CALL();
}

KEEP static void split(void)
{
    if (varying_size) {
        rarely();
        SPIN() /* line: cold */
    }
    AFTER_CALL();
}

int main(void)
{
    int zero = open("/dev/zero", O_RDONLY);
    await_signal(&(struct sigaction){.sa_handler = plain_handler});
    await_signal(&(struct sigaction){.sa_sigaction = detailed_handler, .sa_flags = SA_SIGINFO});
    FOR_MILLISECONDS (PHASE_MS)
        read_clock();
    FOR_MILLISECONDS (PHASE_MS)
        call_through_plt();
    FOR_MILLISECONDS (PHASE_MS)
        enter_kernel(zero);
    FOR_MILLISECONDS (PHASE_MS)
        grow_frame();
    FOR_MILLISECONDS (PHASE_MS)
        sort();
    FOR_MILLISECONDS (PHASE_MS)
        split();
    return 0;
}
