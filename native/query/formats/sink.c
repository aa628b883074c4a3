/* Buffered output and escaping. */
#include "query/formats/sink.h"

#include <stdio.h>

#include "base/file.h"
#include "base/text.h"

enum {
    WRITE_SIZE = 64 << 10,
    ASCII_END = 0x80,
    DELETE = 0x7f,
};

void pl_sink_deinit(struct pl_sink *sink)
{
    pl_buffer_deinit(&sink->waiting);
}

struct pl_error *pl_sink_flush(struct pl_sink *sink)
{
    PL_TRY_ALLOC(!sink->waiting.failed);
    PL_TRY(pl_file_write(sink->fd, sink->name, sink->waiting.data, sink->waiting.size));
    sink->waiting.size = 0;
    return NULL;
}

struct pl_error *pl_sink_drain(struct pl_sink *sink)
{
    return sink->waiting.size < WRITE_SIZE ? NULL : pl_sink_flush(sink);
}

static void put_ascii(struct pl_buffer *output, char character, pl_escape_rule *rule)
{
    if (!rule || !rule(output, character))
        pl_buffer_put_u8(output, (uint8_t)character);
}

/* The backslash is itself subject to the rule. */
static void put_byte_code(struct pl_buffer *output, unsigned char byte, pl_escape_rule *rule)
{
    put_ascii(output, '\\', rule);
    pl_buffer_print(output, "x%02x", byte);
}

/* Besides the C1 controls: what breaks lines or turns the text around, and what XML forbids. */
static bool is_harmless(uint32_t character)
{
    static const uint32_t ranges[][2] = {
        {0x80, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfffe, 0xffff}};
    for (size_t index = 0; index < PL_COUNT_OF(ranges); index++) {
        if (character >= ranges[index][0] && character <= ranges[index][1])
            return false;
    }
    return true;
}

void pl_put_escaped(struct pl_buffer *output, const char *text, pl_escape_rule *rule)
{
    while (*text) {
        unsigned char byte = (unsigned char)*text;
        uint32_t character = 0;
        size_t length = byte < ASCII_END ? 0 : pl_utf8_decode(text, &character);
        if (length && is_harmless(character)) {
            pl_buffer_put(output, text, length);
            text += length;
            continue;
        }
        if (byte >= ' ' && byte < DELETE)
            put_ascii(output, *text, rule);
        else if (byte >= ASCII_END || !rule || !rule(output, *text))
            put_byte_code(output, byte, rule);
        text++;
    }
}
