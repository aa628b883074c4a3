/* Threads, and a pool that runs jobs on them. */
#ifndef PL_BASE_THREAD_H
#define PL_BASE_THREAD_H

#include <pthread.h>

#include "base/error.h"

/* The cores that this process may use, or PATHLINE_THREADS if that is set. */
unsigned pl_thread_budget(void);

static inline void pl_unlock_indirect(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds `mutex` to the end of the block. */
#define PL_LOCK(mutex)                                                                             \
    PL_CLEANUP(pl_unlock_indirect) pthread_mutex_t *locked_ = (mutex);                             \
    pthread_mutex_lock(locked_)

typedef struct pl_error *pl_job_function(void *context, size_t index);

/* Jobs that are waited for together. Zeroed, it has none. */
struct pl_job_group {
    size_t unfinished;
    struct pl_error *error;
};

struct pl_pool;

/* Whoever waits works too, so the pool starts one thread fewer than `threads`. */
struct pl_error *pl_pool_create(unsigned threads, struct pl_pool **pool);
/* Wait for every group first. Accepts null. */
void pl_pool_destroy(struct pl_pool *pool);

/* With the thread that waits. */
unsigned pl_pool_size(const struct pl_pool *pool);

/* Queues `count` jobs, with indexes from 0. A job may queue and wait for jobs of its own. */
void pl_pool_add(struct pl_pool *pool, struct pl_job_group *group, pl_job_function *function,
                 void *context, size_t count);
void pl_pool_add_one(struct pl_pool *pool, struct pl_job_group *group, pl_job_function *function,
                     void *context, size_t index);
bool pl_pool_is_done(struct pl_pool *pool, const struct pl_job_group *group);
/* Runs one of the group's jobs, if any has not been started. */
void pl_pool_help(struct pl_pool *pool, struct pl_job_group *group);
/* Returns the first error. After one, the group's remaining jobs are skipped. */
struct pl_error *pl_pool_wait(struct pl_pool *pool, struct pl_job_group *group);
/* Adds and waits. */
struct pl_error *pl_pool_run(struct pl_pool *pool, pl_job_function *function, void *context,
                             size_t count);

#endif
