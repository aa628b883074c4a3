/* Small jobs of known size, for the tests of capture. The first argument picks one. */
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef HOT
#define HOT hot
#endif
#define SEPARATE __attribute__((noinline))

static volatile long sink;
static long amount;

static long milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

SEPARATE static void HOT(void)
{
    for (long i = 0; i < 300000; i++)
        sink += i;
}

/* Uses the core for `duration` ms, however long that takes on a loaded machine. */
SEPARATE static void burn(long duration)
{
    long end = milliseconds(CLOCK_THREAD_CPUTIME_ID) + duration;
    while (milliseconds(CLOCK_THREAD_CPUTIME_ID) < end)
        HOT();
    sink++;
}

static void await_line(void)
{
    puts("ready");
    fflush(stdout);
    sink += getchar();
}

SEPARATE static void touch_pages(long count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (size_t)count * page;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page)
        memory[offset] = 1; /* the faulting line */
}

static void *fault(void *unused)
{
    pthread_setname_np(pthread_self(), "faulter");
    touch_pages(amount);
    return unused;
}

static void *spin(void *unused)
{
    pthread_setname_np(pthread_self(), "spinner");
    burn(200);
    return unused;
}

static void fault_beside_spinner(void)
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, spin, NULL);
    pthread_create(&threads[1], NULL, fault, NULL);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static pthread_barrier_t barrier;

static void *wait_then_burn(void *is_worker)
{
    pthread_barrier_wait(&barrier);
    if (is_worker)
        burn(100);
    return NULL;
}

/* Of `amount` threads that exist beforehand, the first and the last work. */
static void crowd(void)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_t *threads = calloc((size_t)amount, sizeof *threads);
    pthread_barrier_init(&barrier, NULL, (unsigned)amount + 1);
    for (long i = 0; i < amount; i++)
        pthread_create(&threads[i], &small, wait_then_burn, i % (amount - 1) ? NULL : &barrier);
    await_line();
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < amount; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

static int mailbox[2];

SEPARATE static void post_letter(void)
{
    sink += write(mailbox[1], "", 1);
}

static void *postman(void *unused)
{
    usleep((useconds_t)amount * 1000);
    post_letter();
    return unused;
}

SEPARATE static void await_letter(void)
{
    pthread_t thread;
    char letter;
    sink += pipe(mailbox) + pthread_create(&thread, NULL, postman, NULL);
    sink += read(mailbox[0], &letter, 1);
    pthread_join(thread, NULL);
}

/* Fills the stack with noise before each stretch, so that its samples do not compress. */
SEPARATE static void churn(void)
{
    volatile uint64_t noise[1500] = {0};
    uint64_t state = 1;
    while (milliseconds(CLOCK_THREAD_CPUTIME_ID) < amount) {
        for (size_t i = 0; i < 15000; i++)
            noise[i % 1500] = state = state * 6364136223846793005U + 1442695040888963407U;
    }
    sink += (long)noise[0];
}

int main(int count, char **words)
{
    const char *job = count > 2 ? words[1] : "";
    amount = count > 2 ? strtol(words[2], NULL, 10) : 0;
    if (strcmp(job, "gated") == 0)
        await_line();
    if (strcmp(job, "burn") == 0 || strcmp(job, "gated") == 0)
        burn(amount);
    else if (strcmp(job, "fault") == 0)
        fault_beside_spinner();
    else if (strcmp(job, "crowd") == 0)
        crowd();
    else if (strcmp(job, "sleep") == 0)
        await_letter();
    else if (strcmp(job, "churn") == 0)
        churn();
    else
        return 2;
    return 0;
}
