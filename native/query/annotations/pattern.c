/* Matches and makes patterns. */
#include "query/annotations/pattern.h"

#include <string.h>

static const char DIGITS[] = "0123456789";

static bool is_special(char character)
{
    return character == '*' || character == '#' || character == '\\';
}

/* Moves both past the pattern's next element, which is no star, if the text starts with that. */
static bool take_element(const char **pattern, const char **text)
{
    const char *element = *pattern;
    size_t length = *element == '#' ? strspn(*text, DIGITS) : 0;
    element += *element == '\\' && is_special(element[1]);
    if (!length && *element != **text)
        return false;
    *pattern = element + 1;
    *text += length ? length : 1;
    return true;
}

bool pl_pattern_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (!take_element(&pattern, &text)) {
            if (!after_star)
                return false;
            pattern = after_star;
            text = ++retry;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static bool is_letter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

void pl_pattern_put(struct pl_buffer *pattern, const char *text, bool any_number)
{
    for (const char *next = text; *next;) {
        size_t length = strspn(next, DIGITS);
        if (length && any_number && (next == text || !is_letter(next[-1])) &&
            !is_letter(next[length])) {
            pl_buffer_put_u8(pattern, '#');
        } else {
            if (is_special(*next))
                pl_buffer_put_u8(pattern, '\\');
            length = PL_MAX(length, 1);
            pl_buffer_put(pattern, next, length);
        }
        next += length;
    }
}
