/* The library gives the same answers inside a program that has called setlocale. */
#ifndef PL_BASE_C_LOCALE_H
#define PL_BASE_C_LOCALE_H

#include <locale.h>

#include "base/compiler.h"

/* Returns the calling thread's locale until now, or null if it could not be changed. */
static inline locale_t pl_enter_c_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return plain ? uselocale(plain) : NULL;
}

static inline void pl_leave_c_locale(const locale_t *previous)
{
    if (*previous)
        freelocale(uselocale(*previous));
}

/* Starts each public function that formats numbers, or that classifies or compares letters. */
#define PL_USE_C_LOCALE()                                                                          \
    PL_CLEANUP(pl_leave_c_locale)                                                                  \
    __attribute__((unused)) locale_t callers_locale_ = pl_enter_c_locale()

#endif
