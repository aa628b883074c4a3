/* Has the habit that its argument names. Each bad one is followed by its remedy. All work is
 * measured in the thread's own processor time, so a busy machine changes little of it. */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum {
    STEPS = 20000,
    PAGE = 4096,
};

static _Thread_local volatile uint64_t state = 1;
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;

static long busy_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* Every instruction of it belongs to the line that uses it. */
#define STEP_THROUGH(steps)                                                                        \
    do {                                                                                           \
        for (unsigned step = 0; step < (steps); step++)                                            \
            state = state * state + 1;                                                             \
    } while (0)

APART static void spread_out(long ms)
{
    for (long end = busy_ms() + ms; busy_ms() < end;) {
        STEP_THROUGH(STEPS);
        STEP_THROUGH(STEPS + 1);
        STEP_THROUGH(STEPS + 2);
        STEP_THROUGH(STEPS + 3);
        STEP_THROUGH(STEPS + 4);
        STEP_THROUGH(STEPS + 5);
        STEP_THROUGH(STEPS + 6);
        STEP_THROUGH(STEPS + 7);
    }
}

APART static void one_line(long ms)
{
    for (long end = busy_ms() + ms; busy_ms() < end;) {
        STEP_THROUGH(STEPS);
        STEP_THROUGH(20 * STEPS); /* the hot line */
    }
}

static void *work(void *unused)
{
    spread_out(300);
    return unused;
}

APART static void update(pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    spread_out(100);
    pthread_mutex_unlock(lock);
    state++;
}

static void *work_under_shared_lock(void *unused)
{
    update(&shared_lock);
    return unused;
}

static void *work_under_own_lock(void *unused)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    update(&lock);
    return unused;
}

static void run_threads(unsigned count, void *(*job)(void *))
{
    pthread_t threads[4];
    for (unsigned index = 0; index < count; index++) {
        pthread_create(&threads[index], NULL, job, NULL);
        pthread_setname_np(threads[index], "worker");
    }
    for (unsigned index = 0; index < count; index++)
        pthread_join(threads[index], NULL);
}

APART static void touch_pages(size_t count)
{
    volatile char *pages =
        mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, count * PAGE, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < count; page++)
        pages[page * PAGE] = 1;
    munmap((void *)pages, count * PAGE);
}

static void keep_to_one_core(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

/* Stands in for a governor, in a made-up sysfs tree. */
static void set_clock(char **files, const char *kilohertz)
{
    for (FILE *file; *files && (file = fopen(*files, "r+")); files++) {
        fputs(kilohertz, file);
        fclose(file);
    }
}

int main(int count, char **words)
{
    const char *habit = count > 1 ? words[1] : "";
    if (strcmp(habit, "one-line") == 0) {
        one_line(400);
    } else if (strcmp(habit, "many-lines") == 0) {
        spread_out(400);
    } else if (strcmp(habit, "serial") == 0) {
        run_threads(2, work);
        one_line(400);
        run_threads(2, work);
    } else if (strcmp(habit, "parallel") == 0) {
        run_threads(2, work);
    } else if (strcmp(habit, "crowded") == 0) {
        keep_to_one_core();
        run_threads(3, work);
    } else if (strcmp(habit, "shared-lock") == 0) {
        run_threads(4, work_under_shared_lock);
    } else if (strcmp(habit, "own-locks") == 0) {
        run_threads(4, work_under_own_lock);
    } else if (strcmp(habit, "burst") == 0 || strcmp(habit, "steady") == 0) {
        for (unsigned turn = 0; turn < 100; turn++) {
            touch_pages(*habit == 'b' && turn == 50 ? 20000 : 50);
            spread_out(10);
        }
    } else if (strcmp(habit, "overheat") == 0 || strcmp(habit, "cool") == 0) {
        keep_to_one_core();
        set_clock(words + 2, "2000000\n");
        spread_out(600);
        set_clock(words + 2, *habit == 'o' ? "1200000\n" : "2000000\n");
        spread_out(600);
    } else {
        return 2;
    }
    return 0;
}
