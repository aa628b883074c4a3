/* Threads whose use of the cores is known, for the timeline.
 *
 *   shifts work        four threads share one core. Each ends by printing its name, its tid, and
 *                      the nanoseconds that the kernel says it ran
 *   shifts deadlock    two threads take two locks in opposite order
 *   shifts rally N     two threads on one core wake each other N times
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL

struct job {
    const char *name;
    long long burn_ns;
    int rounds;
    useconds_t sleep_us;
};

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t barrier;
static sem_t balls[2];
static long strokes;

static long long ran_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static void burn(long long duration_ns)
{
    for (long long end_ns = ran_ns() + duration_ns; ran_ns() < end_ns;) {
        for (volatile int turn = 0; turn < 10000; turn++)
            continue;
    }
}

static void *work(void *argument)
{
    const struct job *job = argument;
    pthread_setname_np(pthread_self(), job->name);
    for (int round = 0; round < job->rounds; round++) {
        burn(job->burn_ns);
        if (job->sleep_us)
            usleep(job->sleep_us);
    }
    printf("%s %d %lld\n", job->name, gettid(), ran_ns());
    return NULL;
}

static void *take_locks(void *first)
{
    pthread_setname_np(pthread_self(), "stuck");
    pthread_mutex_lock(first);
    burn(20 * MS);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(first == locks ? &locks[1] : locks);
    return NULL;
}

static void *rally(void *own)
{
    for (long stroke = 0; stroke < strokes; stroke++) {
        sem_post(own == balls ? &balls[1] : balls);
        sem_wait(own);
    }
    return NULL;
}

static void run_two(void *(*body)(void *), void *first, void *second, pthread_t threads[2])
{
    pthread_create(&threads[0], NULL, body, first);
    pthread_create(&threads[1], NULL, body, second);
}

int main(int count, char **words)
{
    static struct job jobs[] = {{"steady", 400 * MS, 1, 0},
                                {"rival", 300 * MS, 1, 0},
                                {"bursts", 10 * MS, 30, 10000},
                                {"dozer", 150 * MS, 2, 300000}};
    pthread_t threads[4];
    int started = 0;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    if (count == 2 && strcmp(words[1], "work") == 0) {
        for (; started < 4; started += 2)
            run_two(work, &jobs[started], &jobs[started + 1], &threads[started]);
    } else if (count == 2 && strcmp(words[1], "deadlock") == 0) {
        pthread_barrier_init(&barrier, NULL, 3);
        run_two(take_locks, &locks[0], &locks[1], threads);
        pthread_barrier_wait(&barrier);
        burn(400 * MS);
    } else if (count == 3 && strcmp(words[1], "rally") == 0) {
        strokes = strtol(words[2], NULL, 10);
        sem_init(&balls[0], 0, 0);
        sem_init(&balls[1], 0, 0);
        run_two(rally, &balls[0], &balls[1], threads);
        started = 2;
    } else {
        return 2;
    }
    while (started)
        pthread_join(threads[--started], NULL);
    return 0;
}
