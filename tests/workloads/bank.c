/* Three phases with pauses between them, and then a deadlock.
 *
 * The main thread runs load_accounts, add_interest and print_statements. Then it wakes two tellers,
 * which lock two accounts in opposite order. It runs audit for a while, and exits without them. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL
#define PAUSE_US 150000
#define PHASE __attribute__((noinline))

static pthread_mutex_t accounts[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static sem_t doors[2];
static atomic_int locked;
static atomic_int tids[2];

static long long ran_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

#define BURN(duration_ns)                                                                          \
    for (long long end_ns = ran_ns() + (duration_ns); ran_ns() < end_ns;) {                        \
        for (volatile int turn = 0; turn < 100000; turn++)                                         \
            continue;                                                                              \
    }

static PHASE void load_accounts(void)
{
    BURN(200 * MS)
}

static PHASE void add_interest(void)
{
    BURN(300 * MS)
}

static PHASE void print_statements(void)
{
    BURN(150 * MS)
}

static PHASE void audit(void)
{
    BURN(400 * MS)
}

static PHASE void transfer(long from)
{
    pthread_mutex_lock(&accounts[from]);
    locked++;
    while (locked < 2)
        continue;
    pthread_mutex_lock(&accounts[1 - from]);
    locked--;
}

static void *teller(void *door)
{
    long own = (sem_t *)door - doors;
    pthread_setname_np(pthread_self(), own ? "teller-b" : "teller-a");
    tids[own] = gettid();
    sem_wait(door);
    transfer(own);
    return NULL;
}

static void await_sleep(int teller_number)
{
    for (char state = 0; state != 'S'; usleep(1000)) {
        char path[64];
        snprintf(path, sizeof path, "/proc/self/task/%d/stat", tids[teller_number]);
        FILE *file = fopen(path, "r");
        if (file && fscanf(file, "%*d %*s %c", &state) != 1)
            state = 0;
        if (file)
            fclose(file);
    }
}

static PHASE void open_doors(void)
{
    for (int door = 0; door < 2; door++) {
        await_sleep(door);
        sem_post(&doors[door]);
    }
    while (locked < 2)
        usleep(1000);
    await_sleep(0);
    await_sleep(1);
}

int main(void)
{
    for (int door = 0; door < 2; door++) {
        pthread_t thread;
        sem_init(&doors[door], 0, 0);
        pthread_create(&thread, NULL, teller, &doors[door]);
    }
    load_accounts();
    usleep(PAUSE_US);
    add_interest();
    usleep(PAUSE_US);
    print_statements();
    usleep(PAUSE_US);
    open_doors();
    audit();
    printf("%lld\n", ran_ns());
    return 0;
}
