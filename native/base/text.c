/* Small helpers for strings and paths. */
#include "base/text.h"

#include <stdio.h>

#include "base/error.h"

enum {
    USUAL_TEXT_SIZE = 256
};

/* Not vasprintf: in glibc 2.36 it can write past its buffer when realloc fails. */
char *pl_format_list(const char *format, va_list arguments)
{
    char start[USUAL_TEXT_SIZE];
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(start, sizeof start, format, copy);
    va_end(copy);
    size_t size = (size_t)length + 1;
    char *text = pl_noted(length < 0 ? NULL : malloc(size));
    if (text && size <= sizeof start)
        return memcpy(text, start, size);
    if (text && vsnprintf(text, size, format, arguments) != length)
        free(PL_TAKE(text));
    return pl_noted(text);
}

char *pl_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pl_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void pl_format_hex(const uint8_t *bytes, size_t size, char *text)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        *text++ = digits[bytes[i] >> 4];
        *text++ = digits[bytes[i] & 0xf];
    }
    *text = '\0';
}

bool pl_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && pl_equals(text + length - suffix_length, suffix);
}

size_t pl_utf8_decode(const char *text, uint32_t *character)
{
    static const uint32_t least_for_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = 0;
    while (bytes[0] << length & 0x80)
        length++;
    if (length < 2 || length >= PL_COUNT_OF(least_for_length))
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = value >= 0xd800 && value <= 0xdfff;
    if (value < least_for_length[length] || value > 0x10ffff || is_surrogate)
        return 0;
    *character = value;
    return length;
}

const char *pl_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *pl_path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return pl_noted(strdup("."));
    return pl_noted(strndup(path, slash == path ? 1 : (size_t)(slash - path)));
}

void pl_path_normalize(char *path)
{
    bool absolute = path[0] == '/';
    char *root = path + absolute;
    char *floor = root; /* past the leading ".." parts of a relative path */
    char *end = root;
    for (const char *part = root; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        bool parent = length == 2 && part[0] == '.' && part[1] == '.';
        bool empty = length == 0 || (length == 1 && part[0] == '.');
        if (parent && end > floor) {
            while (end > floor && *--end != '/')
                continue;
        } else if (!empty && !(parent && absolute)) {
            if (end > root)
                *end++ = '/';
            memmove(end, part, length);
            end += length;
            if (parent)
                floor = end;
        }
        part = next;
    }
    *end = '\0';
}
