/* The pool of threads. */
#include "base/thread.h"

#include <sched.h>
#include <string.h>

#include "base/process.h"
#include "base/vector.h"

enum {
    MOST_THREADS = 64
};

struct job_range {
    struct pl_job_group *group;
    pl_job_function *function;
    void *context;
    size_t next;
    size_t count;
};

struct pl_pool {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    PL_VECTOR(struct job_range) queue;
    pthread_t threads[MOST_THREADS];
    unsigned thread_count;
    bool closing;
};

unsigned pl_thread_budget(void)
{
    const char *setting = getenv("PATHLINE_THREADS");
    long count = setting ? strtol(setting, NULL, 10) : 0;
    cpu_set_t cores;
    if (count < 1)
        count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (unsigned)PL_MIN(count, MOST_THREADS);
}

static void note_outcome(struct pl_job_group *group, struct pl_error *error)
{
    if (group->error)
        pl_error_destroy(error);
    else
        group->error = error;
}

/* Called with the mutex held, which it gives up while the job runs. */
static void run_queued(struct pl_pool *pool, size_t position)
{
    struct job_range *range = &pool->queue.items[position];
    struct job_range job = *range;
    if (++range->next == range->count)
        memmove(range, range + 1, (--pool->queue.count - position) * sizeof *range);
    if (!job.group->error) {
        pthread_mutex_unlock(&pool->mutex);
        struct pl_error *error = job.function(job.context, job.next);
        pthread_mutex_lock(&pool->mutex);
        note_outcome(job.group, error);
    }
    if (--job.group->unfinished == 0)
        pthread_cond_broadcast(&pool->changed);
}

static void *serve(void *argument)
{
    struct pl_pool *pool = argument;
    void *crash_stack = pl_crash_stack_install();
    PL_LOCK(&pool->mutex);
    while (!pool->closing) {
        if (pool->queue.count)
            run_queued(pool, 0);
        else
            pthread_cond_wait(&pool->changed, &pool->mutex);
    }
    pl_crash_stack_remove(crash_stack);
    return NULL;
}

struct pl_error *pl_pool_create(unsigned threads, struct pl_pool **pool)
{
    struct pl_pool *created = calloc(1, sizeof *created);
    PL_TRY_ALLOC(created);
    pthread_mutex_init(&created->mutex, NULL);
    pthread_cond_init(&created->changed, NULL);
    /* With fewer threads than asked for, the work only takes longer. */
    while (created->thread_count + 1 < PL_MIN(threads, (unsigned)MOST_THREADS) &&
           pthread_create(&created->threads[created->thread_count], NULL, serve, created) == 0)
        created->thread_count++;
    *pool = created;
    return NULL;
}

void pl_pool_destroy(struct pl_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->mutex);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->mutex);
    pl_vector_deinit(&pool->queue);
    free(pool);
}

unsigned pl_pool_size(const struct pl_pool *pool)
{
    return pool->thread_count + 1;
}

static void enqueue(struct pl_pool *pool, struct job_range range)
{
    PL_LOCK(&pool->mutex);
    if (pl_vector_push(&pool->queue, range))
        range.group->unfinished += range.count - range.next;
    else
        note_outcome(range.group, pl_error_no_memory());
    pthread_cond_broadcast(&pool->changed);
}

void pl_pool_add(struct pl_pool *pool, struct pl_job_group *group, pl_job_function *function,
                 void *context, size_t count)
{
    if (count)
        enqueue(pool, (struct job_range){group, function, context, 0, count});
}

void pl_pool_add_one(struct pl_pool *pool, struct pl_job_group *group, pl_job_function *function,
                     void *context, size_t index)
{
    enqueue(pool, (struct job_range){group, function, context, index, index + 1});
}

bool pl_pool_is_done(struct pl_pool *pool, const struct pl_job_group *group)
{
    PL_LOCK(&pool->mutex);
    return !group->unfinished;
}

/* Only the group's own jobs: another's could be long, or could wait for this one. */
static bool run_one_of(struct pl_pool *pool, const struct pl_job_group *group)
{
    for (size_t position = 0; position < pool->queue.count; position++) {
        if (pool->queue.items[position].group == group) {
            run_queued(pool, position);
            return true;
        }
    }
    return false;
}

void pl_pool_help(struct pl_pool *pool, struct pl_job_group *group)
{
    PL_LOCK(&pool->mutex);
    run_one_of(pool, group);
}

struct pl_error *pl_pool_wait(struct pl_pool *pool, struct pl_job_group *group)
{
    PL_LOCK(&pool->mutex);
    while (group->unfinished) {
        if (!run_one_of(pool, group))
            pthread_cond_wait(&pool->changed, &pool->mutex);
    }
    return PL_TAKE(group->error);
}

struct pl_error *pl_pool_run(struct pl_pool *pool, pl_job_function *function, void *context,
                             size_t count)
{
    struct pl_job_group group = {0};
    pl_pool_add(pool, &group, function, context, count);
    return pl_pool_wait(pool, &group);
}
