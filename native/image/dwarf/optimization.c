/* GCC lists its options after its name. Clang does so only on request, but describes a function's
 * calls exactly when it optimises. */
#include "image/dwarf/optimization.h"

#include "base/text.h"

bool pl_is_unoptimized(const char *producer, bool lacks_call_sites)
{
    if (!producer)
        return false;
    const char *level = NULL;
    for (const char *next = producer; (next = strstr(next, " -O")); next++)
        level = next + strlen(" -O");
    if (level)
        return *level == '0';
    /* The level of link-time optimisation, "GNU GIMPLE", is that of the objects. */
    if (pl_starts_with(producer, "GNU C") || pl_starts_with(producer, "GNU Fortran"))
        return strstr(producer, " -g") != NULL;
    return strstr(producer, "clang version") && !strstr(producer, "rustc") && lacks_call_sites;
}
