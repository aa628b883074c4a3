/* annotated SCENE [NUMBER]: uses pathline_annotate.h in a known way. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "pathline_annotate.h"

static long number;

static long long clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline __attribute__((always_inline)) void burn(long long milliseconds)
{
    long long end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000;
    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
        for (volatile int i = 0; i < 20000; i++)
            continue;
    }
}

static __attribute__((noinline)) void draw(void)
{
    burn(4);
}

static __attribute__((noinline)) void compile_shaders(void)
{
    burn(40);
}

static __attribute__((noinline)) void between_frames(void)
{
    burn(3);
}

/* Prints the times just outside each frame. Every fifth is slow. */
static void frames(void)
{
    pathline_marker("start");
    for (int frame = 1; frame <= 20; frame++) {
        long long before_ns = clock_ns(CLOCK_MONOTONIC);
        pathline_span_beginf("render", "frame %d", frame);
        draw();
        if (frame % 5 == 0) {
            pathline_span_begin("render", "shaders");
            compile_shaders();
            pathline_span_end("render");
        }
        pathline_span_end("render");
        printf("%lld %lld\n", before_ns, clock_ns(CLOCK_MONOTONIC));
        pathline_counter_set("queue", "frames", 100 - frame);
        pathline_counter_add("drawn", "pixels", frame);
        between_frames();
    }
}

static void *count(void *name)
{
    prctl(PR_SET_NAME, name);
    for (long i = 0; i < number; i++) {
        pathline_span_beginf("work", "%s %ld", (char *)name, i);
        pathline_span_end("work");
    }
    return NULL;
}

static void threads(void)
{
    char *names[] = {"one", "two", "three", "four"};
    pthread_t started[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&started[i], NULL, count, names[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(started[i], NULL);
}

static void forks(void)
{
    pathline_span_begin("family", "parent");
    pid_t child = fork();
    if (child == 0) {
        pathline_span_end("family");
        pathline_markerf("child %d", (int)getpid());
        _exit(0);
    }
    waitpid(child, NULL, 0);
    pathline_span_end("family");
    pathline_markerf("parent %d", (int)getpid());
}

/* Obeys lines: "+" is `number` spans, "!" overwrites the ring, and any other is a marker. It
 * answers each with whether it was capturing. */
static void obey(void)
{
    char line[100];
    pathline_marker("before");
    puts("ready");
    fflush(stdout);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        for (long i = 0; *line == '+' && i < number; i++) {
            pathline_span_beginf("work", "job %ld", i);
            pathline_span_end("work");
        }
        if (*line == '!')
            pathline_process_1_.ring->head += 3 * PATHLINE_RING_BYTES_;
        else if (*line != '+')
            pathline_marker(line);
        printf("%d\n", pathline_is_capturing());
        fflush(stdout);
    }
}

/* As many spans as are asked for, slowly enough for none to be dropped. */
static void steady(void)
{
    for (long i = 0; i < number; i++) {
        pathline_span_beginf("work", "job %ld", i);
        pathline_span_end("work");
        struct pathline_ring_ *ring = pathline_process_1_.ring;
        while (pathline_is_capturing() &&
               ring->head - __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE) > ring->bytes / 2)
            usleep(1000);
    }
}

/* It dies with two messages half written, as if by other threads. */
static void crash(void)
{
    pathline_is_capturing();
    struct pathline_ring_ *ring = pathline_process_1_.ring;
    ((uint32_t *)(ring + 1))[0] = 40;
    ((uint32_t *)(ring + 1))[2] = 77;
    ring->head = 40 + 32;
    pathline_span_begin("work", "last words");
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"frames", frames}, {"threads", threads}, {"forks", forks},
                  {"obey", obey},     {"steady", steady},   {"crash", crash}};
    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
