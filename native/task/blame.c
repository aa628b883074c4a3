/* A process has stalled when some thread reads a subject, and for a long time none has turned to
 * another and nothing has come from the disk. The thread that has been at it longest is blamed,
 * since the others may be waiting for that one. */
#include "task/blame.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "task/worker.h"

enum {
    DEFAULT_PATIENCE_SECONDS = 60,
    MS_PER_SECOND = 1000,
    CACHE_LINE_SIZE = 64,
};

struct slot {
    _Alignas(CACHE_LINE_SIZE) _Atomic(const char *) subject;
    atomic_uint turns;
    atomic_bool is_taken;
};

/* Not in the worker's struct, because the crash handler has no way to that. */
static struct slot slots[PL_BLAME_SLOTS];
static atomic_uint excuses;
static pthread_key_t slot_key;
static bool has_slot_key;
static _Thread_local struct slot *own_slot;
static _Thread_local struct slot unwatched_slot;

static void release_slot(void *slot)
{
    ((struct slot *)slot)->is_taken = false;
}

static void create_slot_key(void)
{
    has_slot_key = pthread_key_create(&slot_key, release_slot) == 0;
}

static struct slot *take_slot(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_slot_key);
    for (size_t i = 0; has_slot_key && i < PL_BLAME_SLOTS; i++) {
        if (!atomic_exchange(&slots[i].is_taken, true)) {
            pthread_setspecific(slot_key, &slots[i]);
            return &slots[i];
        }
    }
    return &unwatched_slot;
}

const char *pl_blamed_subject(void)
{
    return own_slot ? atomic_load_explicit(&own_slot->subject, memory_order_relaxed) : NULL;
}

const char *pl_worker_blame(const char *subject)
{
    if (PL_UNLIKELY(!own_slot))
        own_slot = take_slot();
    const char *before = pl_blamed_subject();
    unsigned turns = atomic_load_explicit(&own_slot->turns, memory_order_relaxed);
    atomic_store_explicit(&own_slot->turns, turns + 1, memory_order_relaxed);
    atomic_store_explicit(&own_slot->subject, subject, memory_order_release);
    return before;
}

void pl_worker_excuse_stall(bool begins)
{
    if (begins)
        excuses++;
    else
        excuses--;
}

void pl_stall_watch_init(struct pl_stall_watch *watch)
{
    const char *setting = getenv("PATHLINE_STALL_SECONDS");
    char *end = NULL;
    unsigned long seconds = setting ? strtoul(setting, &end, 10) : 0;
    *watch = (struct pl_stall_watch){.patience_seconds = DEFAULT_PATIENCE_SECONDS};
    if (setting && end != setting)
        watch->patience_seconds = (unsigned)PL_MIN(seconds, (unsigned long)UINT32_MAX);
}

const char *pl_stall_watch_look(struct pl_stall_watch *watch)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    uint64_t disk_reads = (uint64_t)usage.ru_inblock + (uint64_t)usage.ru_majflt;
    bool is_active = excuses || disk_reads != watch->disk_reads;
    watch->disk_reads = disk_reads;
    watch->looks++;

    const char *culprit = NULL;
    uint64_t culprit_look = UINT64_MAX;
    for (size_t i = 0; i < PL_BLAME_SLOTS; i++) {
        const char *subject = slots[i].subject;
        unsigned turns = slots[i].turns;
        if (turns != watch->turns[i]) {
            watch->turns[i] = turns;
            watch->turned_look[i] = watch->looks;
            is_active = true;
        }
        /* Of two that began together, the later thread is a helper that the first waits for. */
        if (subject && watch->turned_look[i] <= culprit_look) {
            culprit = subject;
            culprit_look = watch->turned_look[i];
        }
    }
    if (is_active)
        watch->active_look = watch->looks;
    uint64_t quiet_seconds = (watch->looks - watch->active_look) * PL_STALL_LOOK_MS / MS_PER_SECOND;
    return watch->patience_seconds && quiet_seconds >= watch->patience_seconds ? culprit : NULL;
}
