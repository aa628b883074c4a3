/* Error objects. */
#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

struct pl_error {
    enum pl_error_code code;
    bool is_static;
    char *message;
    char *remedy;
};

/* Never written to: every function that changes an error checks is_static. */
struct pl_error pl_static_no_memory = {PL_ERROR_NO_MEMORY, true, "out of memory",
                                       "close other programs, or use a shorter capture"};
static struct pl_error cancelled = {PL_ERROR_CANCELLED, true, "cancelled", NULL};

static atomic_int has_run_short;

void pl_shortage_note(void)
{
    has_run_short = true;
}

bool pl_shortage_take(void)
{
    return atomic_exchange(&has_run_short, false);
}

struct pl_error *pl_shortage_explain(struct pl_error *error)
{
    if (!error || !pl_shortage_take() || error->code == PL_ERROR_NO_MEMORY || error->is_static)
        return error;
    /* A caller relies on this code to leave the file alone. */
    enum pl_error_code code = error->code == PL_ERROR_EXISTS ? error->code : PL_ERROR_NO_MEMORY;
    struct pl_error *explained =
        pl_error_advise(pl_error_create(code, "memory ran out, and then: %s", error->message), "%s",
                        pl_static_no_memory.remedy);
    pl_error_destroy(error);
    return explained;
}

struct pl_error *pl_error_cancelled(void)
{
    return &cancelled;
}

struct pl_error *pl_error_create(enum pl_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = pl_format_list(format, arguments);
    va_end(arguments);
    struct pl_error *error = message ? malloc(sizeof *error) : NULL;
    if (!error) {
        free(message);
        return pl_error_no_memory();
    }
    *error = (struct pl_error){.code = code, .message = message};
    return error;
}

void pl_error_destroy(struct pl_error *error)
{
    if (!error || error->is_static)
        return;
    free(error->message);
    free(error->remedy);
    free(error);
}

struct pl_error *pl_error_advise(struct pl_error *error, const char *format, ...)
{
    if (error->is_static)
        return error;
    va_list arguments;
    va_start(arguments, format);
    char *remedy = pl_format_list(format, arguments);
    va_end(arguments);
    free(error->remedy);
    error->remedy = remedy;
    return error;
}

struct pl_error *pl_error_from_errno(int errno_value, const char *format, ...)
{
    static const struct {
        int errno_value;
        enum pl_error_code code;
        const char *remedy;
    } known[] = {
        {ENOENT, PL_ERROR_NOT_FOUND, "check the path"},
        {ENOTDIR, PL_ERROR_NOT_FOUND, "check the path"},
        {EACCES, PL_ERROR_PERMISSION, "check the permissions of the file and its folder"},
        {EPERM, PL_ERROR_PERMISSION, "check the permissions of the file and its folder"},
        {EROFS, PL_ERROR_PERMISSION, "choose a folder that can be written to"},
        {EEXIST, PL_ERROR_EXISTS, "choose another name, or remove what is there"},
        {ENOSPC, PL_ERROR_SYSTEM, "free some space, or choose another disk"},
        {EDQUOT, PL_ERROR_SYSTEM, "free some space, or choose another disk"},
        {EFBIG, PL_ERROR_SYSTEM, "choose a disk that takes larger files, or raise `ulimit -f`"},
        {EMFILE, PL_ERROR_LIMIT, "raise the limit on open files with `ulimit -n`"},
        {ENOMEM, PL_ERROR_NO_MEMORY, "close other programs"},
    };
    va_list arguments;
    va_start(arguments, format);
    PL_AUTO_FREE char *action = pl_format_list(format, arguments);
    va_end(arguments);
    PL_TRY_ALLOC(action);
    if (errno_value == ENOMEM)
        pl_shortage_note();

    char storage[128];
    const char *words = strerror_r(errno_value, storage, sizeof storage);
    for (size_t i = 0; i < PL_COUNT_OF(known); i++) {
        if (known[i].errno_value == errno_value)
            return pl_error_advise(pl_error_create(known[i].code, "%s: %s", action, words), "%s",
                                   known[i].remedy);
    }
    return pl_error_create(PL_ERROR_SYSTEM, "%s: %s", action, words);
}

struct pl_error *pl_error_damaged(const char *path, uint64_t file_offset, const char *what)
{
    return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s is damaged at byte %" PRIu64 ": %s",
                                           path, file_offset, what),
                           "copy it again from where it was made, or make it again");
}

enum pl_error_code pl_error_code(const struct pl_error *error)
{
    return error->code;
}

const char *pl_error_message(const struct pl_error *error)
{
    return error->message;
}

const char *pl_error_remedy(const struct pl_error *error)
{
    return error->remedy ? error->remedy : "";
}
