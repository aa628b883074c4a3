#include "base/typed.h"

#include <ctype.h>

#include "base/cursor.h"
#include "base/text.h"

enum {
    SECONDS_PER_MINUTE = 60,
};

static void put_character(struct pl_buffer *text, uint32_t character)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (unsigned)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    pl_buffer_put_u8(text, (uint8_t)(leads[more] | character >> 6 * more));
    while (more--)
        pl_buffer_put_u8(text, (uint8_t)(0x80 | (character >> 6 * more & 0x3f)));
}

static uint32_t take_utf16(struct pl_cursor *cursor)
{
    const uint32_t high_half = 0xd800;
    const uint32_t half_mask = 0x3ff;
    uint32_t first = pl_cursor_u16(cursor);
    if ((first & ~half_mask) != high_half)
        return first;
    return 0x10000 + ((first & half_mask) << 10 | (pl_cursor_u16(cursor) & half_mask));
}

/* Copies the ASCII that needs no change, in one go. Returns whether there was any. */
static bool copy_plain_run(struct pl_cursor *cursor, struct pl_buffer *text)
{
    size_t length = 0;
    for (const uint8_t *run = cursor->next;
         run[length] && run[length] != '\r' && run[length] < 0x80;)
        length++;
    pl_buffer_put(text, pl_cursor_bytes(cursor, length).data, length);
    return length;
}

void pl_typed_normalize(struct pl_bytes file, struct pl_buffer *text)
{
    const uint32_t byte_order_mark = 0xfeff;
    const uint32_t no_break_space = 0xa0;
    PL_AUTO_BUFFER struct pl_buffer terminated = {0};
    pl_buffer_put(&terminated, file.data, file.size);
    struct pl_cursor cursor = pl_cursor_over(pl_buffer_text(&terminated), terminated.size);
    cursor.big_endian = file.size > 1 && (file.data[0] == 0xfe || !file.data[0]);
    bool is_utf16 = cursor.big_endian || (file.size > 1 && (file.data[0] == 0xff || !file.data[1]));
    text->failed |= terminated.failed;
    for (uint32_t before = 0, character = 0; pl_cursor_left(&cursor) && !text->failed;
         before = character) {
        if (!is_utf16 && before != '\r' && copy_plain_run(&cursor, text))
            continue;
        size_t length = is_utf16 ? 0 : pl_utf8_decode((const char *)cursor.next, &character);
        struct pl_bytes encoded = pl_cursor_bytes(&cursor, length);
        if (!length)
            character = is_utf16 ? take_utf16(&cursor) : pl_cursor_u8(&cursor);
        if (character == byte_order_mark || (character == '\n' && before == '\r'))
            continue;
        if (character == '\r' || character == no_break_space || !character)
            pl_buffer_put_u8(text, character == '\r' ? '\n' : ' ');
        else if (length)
            pl_buffer_put(text, encoded.data, encoded.size);
        else
            put_character(text, character);
    }
}

char *pl_trim(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

void pl_cut_comment(char *text)
{
    char *hash = strchr(text, '#');
    while (hash && hash != text && !isspace((unsigned char)hash[-1]))
        hash = strchr(hash + 1, '#');
    if (hash)
        *hash = '\0';
}

bool pl_take_digits(const char **text, uint64_t *value)
{
    const char *start = *text;
    for (*value = 0; isdigit((unsigned char)**text) && *value <= UINT32_MAX; ++*text)
        *value = *value * 10 + (uint64_t)(**text - '0');
    return *text != start && *value <= UINT32_MAX;
}

bool pl_parse_seconds(const char *text, uint64_t *nanoseconds)
{
    const char *rest = text;
    uint64_t seconds = 0;
    bool valid = *rest == '.' ? rest[1] != '\0' : pl_take_digits(&rest, &seconds);
    if (valid && *rest == ':') {
        uint64_t minutes = seconds;
        rest++;
        valid = pl_take_digits(&rest, &seconds) && seconds < SECONDS_PER_MINUTE;
        seconds += minutes * SECONDS_PER_MINUTE;
    }
    uint64_t total = seconds * PL_NS_PER_SECOND;
    if (*rest == '.') {
        for (uint64_t place = PL_NS_PER_SECOND / 10; isdigit((unsigned char)*++rest); place /= 10)
            total += place * (uint64_t)(*rest - '0');
    }
    if (!valid || *rest || seconds > UINT32_MAX)
        return false;
    *nanoseconds = total;
    return true;
}
