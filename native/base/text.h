/* Small helpers for strings and paths. Those that return `char *` allocate it, or return null. */
#ifndef PL_BASE_TEXT_H
#define PL_BASE_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "base/compiler.h"

char *pl_format(const char *format, ...) PL_PRINTF(1, 2);
char *pl_format_list(const char *format, va_list arguments) PL_PRINTF(1, 0);
/* Lower-case hexadecimal; `text` has room for 2 * size + 1. */
void pl_format_hex(const uint8_t *bytes, size_t size, char *text);

static inline bool pl_equals(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static inline bool pl_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool pl_ends_with(const char *text, const char *suffix);

/* The length of the character that `text` starts with, or 0 if it is not valid UTF-8. */
size_t pl_utf8_decode(const char *text, uint32_t *character);

/* The part of `path` after its last slash. */
const char *pl_path_name(const char *path);
/* The part before it: "." when there is none. */
char *pl_path_folder(const char *path);
/* Removes "." and repeated slashes and resolves "..", in place and without reading the disk. */
void pl_path_normalize(char *path);

#endif
