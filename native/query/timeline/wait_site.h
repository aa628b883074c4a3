/* Where in the program a thread waited, or woke another. */
#ifndef PL_QUERY_TIMELINE_WAIT_SITE_H
#define PL_QUERY_TIMELINE_WAIT_SITE_H

#include "query/place.h"

struct pl_wait_site {
    struct pl_place place; /* the innermost outside the kernel and the language's runtime */
    const char *call;      /* the function that it called, or "" */
};

/* The place's function is PL_NONE if `stack` is. */
struct pl_wait_site pl_wait_site_of(const struct pl_model *model, uint32_t stack,
                                    bool shows_inlines);

/* Condition variables, semaphores and joins are how idle threads rest, and do not count. */
bool pl_stack_waits_for_lock(const struct pl_model *model, uint32_t stack);
/* Whether it is that of a process that ends, and wakes its other threads only to end them. */
bool pl_stack_kills_threads(const struct pl_model *model, uint32_t stack);

#endif
