/* Assertions for Pathline's errors, and scratch folders. */
#include "support/check.h"

#include <string.h>

#include "base/file.h"

void check_ok(struct pl_error *error, const char *file, int line)
{
    if (!error)
        return;
    print_error("unexpected error: %s\n", pl_error_message(error));
    _fail(file, line);
}

void check_fails(struct pl_error *error, enum pl_error_code code, const char *words,
                 const char *file, int line)
{
    if (!error || pl_error_code(error) != code || !strstr(pl_error_message(error), words)) {
        print_error("expected error %d with \"%s\", got %d: %s\n", code, words,
                    error ? (int)pl_error_code(error) : 0,
                    error ? pl_error_message(error) : "none");
        _fail(file, line);
    }
    pl_error_destroy(error);
}

int scratch_create(void **state)
{
    return pl_succeeded(pl_folder_create_temporary((char **)state)) ? 0 : -1;
}

int scratch_remove(void **state)
{
    pl_folder_remove(*state);
    free(*state);
    return 0;
}
