/* What a terminal can show. */
#ifndef PL_BASE_TERMINAL_H
#define PL_BASE_TERMINAL_H

#include "base/compiler.h"

/* In characters; 0 if `fd` is no terminal. */
unsigned pl_terminal_width(int fd);
/* Whether the user's locale encodes text as UTF-8. */
bool pl_locale_is_utf8(void);

/* How much of `text`, which is valid UTF-8, fits into `columns`: returns its length in bytes and
 * sets `used` to its width. For Pathline's own executables, on one thread. */
size_t pl_text_fit(const char *text, size_t columns, size_t *used);

#endif
