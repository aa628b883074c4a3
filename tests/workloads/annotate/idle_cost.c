/* Prints the nanoseconds of CPU time that one call takes: of an annotation, and of its peers. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "pathline_annotate.h"

enum {
    CALLS = 20000, /* they fit into the ring */
    ROUNDS = 25,
    REST_US = 120000,
};

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#define MEASURE(name, call)                                                                        \
    for (int round = 0; round < ROUNDS; round++) {                                                 \
        double start_ns = cpu_ns();                                                                \
        for (int turn = 0; turn < CALLS; turn++) {                                                 \
            call;                                                                                  \
            __asm__ volatile("" ::: "memory");                                                     \
        }                                                                                          \
        printf("%s %f\n", name, (cpu_ns() - start_ns) / CALLS);                                    \
        if (pathline_is_capturing())                                                               \
            usleep(REST_US);                                                                       \
    }

int main(void)
{
    struct timespec now;
    MEASURE("clock", clock_gettime(CLOCK_MONOTONIC, &now))
    MEASURE("marker", pathline_marker("frame"))
    MEASURE("formatted", pathline_markerf("frame %d", turn))
    return 0;
}
