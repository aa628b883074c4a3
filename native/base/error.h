/* Making and passing on errors. pathline.h has the functions that read them. */
#ifndef PL_BASE_ERROR_H
#define PL_BASE_ERROR_H

#include <errno.h>

#include "base/compiler.h"
#include "pathline/common.h"

/* These never return null: without memory they return the static out-of-memory error. */
PL_NEVER_NULL struct pl_error *pl_error_create(enum pl_error_code code, const char *format, ...)
    PL_PRINTF(2, 3);
/* "<message>: <the system's words>", with the code and the general remedy for `errno_value`. */
PL_NEVER_NULL struct pl_error *pl_error_from_errno(int errno_value, const char *format, ...)
    PL_PRINTF(2, 3);
/* A PL_ERROR_FORMAT that names the file and the place. */
PL_NEVER_NULL struct pl_error *pl_error_damaged(const char *path, uint64_t file_offset,
                                                const char *what);

PL_NEVER_NULL struct pl_error *pl_error_cancelled(void);

/* Much of an analysis or a capture does without what it cannot get, and so would give a poorer
 * answer unnoticed when memory is short. Failed allocations are therefore noted for the whole
 * process. Only Pathline's own programs ask; a query passes on every failure. */
void pl_shortage_note(void);
/* Whether there has been one since the last call. */
bool pl_shortage_take(void);
/* Adds to an error that it may be due to one. Passes null through. */
struct pl_error *pl_shortage_explain(struct pl_error *error);

/* For the result of an allocation: notes a null. */
static inline void *pl_noted(void *allocated)
{
    if (PL_UNLIKELY(!allocated))
        pl_shortage_note();
    return allocated;
}

/* For a library that does not tell why it failed: clear errno, call it, and pass this whether it
 * succeeded. Returns that. */
static inline bool pl_library_succeeded(bool has_succeeded)
{
    if (!has_succeeded && errno == ENOMEM)
        pl_shortage_note();
    return has_succeeded;
}

/* Notes a shortage, so call it only for one. Inline, so that static analysis can see that it is not
 * null. */
static inline struct pl_error *pl_error_no_memory(void)
{
    extern struct pl_error pl_static_no_memory;
    pl_shortage_note();
    return &pl_static_no_memory;
}

/* Sets the remedy and returns `error`. */
PL_NEVER_NULL struct pl_error *pl_error_advise(struct pl_error *error, const char *format, ...)
    PL_PRINTF(2, 3);

/* For failures that only degrade the result: discards the error and tells whether it was none. */
static inline bool pl_succeeded(struct pl_error *error)
{
    pl_error_destroy(error);
    return !error;
}

/* Returns from the calling function if `call` fails. */
#define PL_TRY(call)                                                                               \
    do {                                                                                           \
        struct pl_error *failure_ = (call);                                                        \
        if (PL_UNLIKELY(failure_))                                                                 \
            return failure_;                                                                       \
    } while (0)

/* Returns out-of-memory from the calling function if `allocated` is null or false. */
#define PL_TRY_ALLOC(allocated)                                                                    \
    do {                                                                                           \
        if (PL_UNLIKELY(!(allocated)))                                                             \
            return pl_error_no_memory();                                                           \
    } while (0)

#endif
