/* Preloaded, it fails the allocation that FAIL_ALLOCATION numbers, and says so on stderr. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own allocator */
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static bool fails(void)
{
    static const char notice[] = "allocation failed\n";
    static long made;
    const char *chosen = getenv("FAIL_ALLOCATION");
    if (!chosen || made++ != strtol(chosen, NULL, 10))
        return false;
    if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0)
        abort();
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return fails() ? NULL : __libc_realloc(NULL, size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails() ? NULL : __libc_realloc(memory, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
