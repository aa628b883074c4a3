/* Part of pathline.h: the version, errors and cancellation. */
#ifndef PATHLINE_COMMON_H
#define PATHLINE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PL_API extern "C" __attribute__((visibility("default")))
#else
#define PL_API __attribute__((visibility("default")))
#endif

#define PL_VERSION "0.1.0"

/* The PL_VERSION that the library was built with. */
PL_API const char *pl_version(void);

enum pl_error_code {
    PL_ERROR_NO_MEMORY = 1,
    PL_ERROR_CANCELLED = 2,
    PL_ERROR_ARGUMENT = 3,    /* the request itself is wrong */
    PL_ERROR_NOT_FOUND = 4,   /* a file, program, process or data source */
    PL_ERROR_PERMISSION = 5,  /* the system refused */
    PL_ERROR_EXISTS = 6,      /* the output is in the way */
    PL_ERROR_FORMAT = 7,      /* not the kind of file expected, or damaged */
    PL_ERROR_UNSUPPORTED = 8, /* a newer format, or a feature that the system lacks */
    PL_ERROR_SYSTEM = 9,      /* any other failure of the operating system */
    PL_ERROR_LIMIT = 10,      /* past a documented limit */
    PL_ERROR_CRASHED = 11,    /* a child process died */
    PL_ERROR_TARGET = 12,     /* the target could not be reached, or broke off */
    PL_ERROR_TOKEN = 13,      /* a listening agent needs its token, or refused the one given */
};

struct pl_error;

PL_API enum pl_error_code pl_error_code(const struct pl_error *error);
/* The cause, as a sentence without its full stop. Valid until the error is destroyed. */
PL_API const char *pl_error_message(const struct pl_error *error);
/* What the user can do about it, in the same form; empty when there is nothing to suggest. */
PL_API const char *pl_error_remedy(const struct pl_error *error);
/* Accepts null. */
PL_API void pl_error_destroy(struct pl_error *error);

/* Lets one thread end a call that another is making. Wherever a token is taken, null will do. */
struct pl_cancel;

PL_API struct pl_error *pl_cancel_create(struct pl_cancel **cancel);
PL_API void pl_cancel_destroy(struct pl_cancel *cancel);
/* Safe from any thread and from a signal handler. */
PL_API void pl_cancel_request(struct pl_cancel *cancel);

#endif
