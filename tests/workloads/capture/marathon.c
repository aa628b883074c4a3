/* marathon PERCENT: works for that share of the time until it is ended. It keeps giving an agent
 * new things to track: annotations, threads, processes and mappings. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "pathline_annotate.h"

enum {
    ROUND_US = 10000,
    ROUNDS_PER_CHILD = 100,
    DEEPEST = 12,
};

static volatile long sink;

static long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* NOLINTNEXTLINE(misc-no-recursion): for stacks of several depths */
static __attribute__((noinline)) void descend(long depth, long until_us)
{
    if (depth)
        descend(depth - 1, until_us);
    while (microseconds() < until_us) {
        for (long i = 0; i < 2000; i++)
            sink += i;
    }
    sink++;
}

static void *run_child(void *unused)
{
    pid_t child = fork();
    if (child == 0) {
        execlp("true", "true", NULL);
        _exit(1);
    }
    waitpid(child, NULL, 0);
    return unused;
}

int main(int count, char **words)
{
    long busy_us = count > 1 ? strtol(words[1], NULL, 10) * ROUND_US / 100 : 0;
    for (long round = 0;; round++) {
        pathline_span_beginf("work", "round %ld", round);
        descend(round % DEEPEST, microseconds() + busy_us);
        pathline_span_end("work");
        pathline_counter_add("rounds", "", 1);
        pthread_t thread;
        if (round % ROUNDS_PER_CHILD == 0 && pthread_create(&thread, NULL, run_child, NULL) == 0)
            pthread_join(thread, NULL);
        usleep((useconds_t)(ROUND_US - busy_us));
    }
}
