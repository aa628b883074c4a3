/* Terminal sizes and character widths. */
#include "base/terminal.h"

#include <locale.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "base/text.h"

enum {
    USUAL_WIDTH = 80,
    ASCII_END = 0x80,
};

unsigned pl_terminal_width(int fd)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

bool pl_locale_is_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t index = 0; index < PL_COUNT_OF(variables); index++) {
        const char *name = getenv(variables[index]);
        if (name && *name)
            return strcasestr(name, "utf-8") || strcasestr(name, "utf8");
    }
    return false;
}

static size_t character_width(uint32_t character)
{
    if (character < ASCII_END)
        return 1;
    static bool has_locale;
    if (!has_locale)
        setlocale(LC_CTYPE, "C.UTF-8");
    has_locale = true;
    int width = wcwidth((wchar_t)character);
    return width < 0 ? 1 : (size_t)width;
}

size_t pl_text_fit(const char *text, size_t columns, size_t *used)
{
    size_t length = 0;
    *used = 0;
    while (text[length]) {
        uint32_t character = 0;
        size_t size = pl_utf8_decode(text + length, &character);
        size_t width = character_width(character);
        if (width > columns - *used)
            break;
        *used += width;
        length += size ? size : 1;
    }
    return length;
}
