/* Parses formats, and reads fields. */
#include "source/apc/tracepoints.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/bits.h"
#include "base/cursor.h"
#include "base/text.h"

enum {
    MOST_FIELDS = 128,
    LONGEST_TEXT = 1024,
};

static uint32_t number_after(const char *line, const char *label)
{
    const char *found = strstr(line, label);
    return found ? (uint32_t)strtoul(found + strlen(label), NULL, 10) : 0;
}

/* "field:char prev_comm[16]; offset:8; size:16; signed:0;" */
static struct pl_trace_field parse_field(char *line)
{
    struct pl_trace_field field = {.offset = number_after(line, "offset:"),
                                   .size = number_after(line, "size:"),
                                   .is_signed = number_after(line, "signed:")};
    char *end = line + strcspn(line, ";");
    *end = '\0';
    field.is_located = strstr(line, "__data_loc") != NULL;
    field.is_text = strstr(line, "char") && (strchr(line, '[') || !field.size);
    if (end > line && end[-1] == ']' && strrchr(line, '['))
        *(end = strrchr(line, '[')) = '\0';
    while (end > line && (isalnum((unsigned char)end[-1]) || end[-1] == '_'))
        end--;
    field.name = end;
    return field;
}

struct pl_error *pl_trace_format_parse(const char *text, struct pl_arena *arena,
                                       struct pl_trace_format **result)
{
    size_t room = 0;
    for (const char *next = text; room < MOST_FIELDS && (next = strstr(next, "field:")); next++)
        room++;
    char *rest = pl_arena_string(arena, text);
    struct pl_trace_format *format = pl_arena_allocate(arena, 1, sizeof *format);
    PL_TRY_ALLOC(rest && format &&
                 (format->fields = pl_arena_allocate(arena, room + 1, sizeof *format->fields)));
    format->name = "";
    for (char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " \t");
        if (pl_starts_with(line, "name: "))
            format->name = line + strlen("name: ");
        else if (pl_starts_with(line, "ID:"))
            format->id = number_after(line, "ID:");
        else if (pl_starts_with(line, "field:") && format->field_count < room)
            format->fields[format->field_count++] = parse_field(line);
    }
    *result = format;
    return NULL;
}

const struct pl_trace_field *pl_trace_field(const struct pl_trace_format *format, const char *name)
{
    for (size_t i = 0; format && i < format->field_count; i++) {
        if (pl_equals(format->fields[i].name, name))
            return &format->fields[i];
    }
    return NULL;
}

int64_t pl_trace_number(const struct pl_trace_field *field, struct pl_bytes raw)
{
    if (!field || !field->size || field->size > sizeof(uint64_t))
        return 0;
    struct pl_cursor cursor = pl_cursor_at(raw, field->offset);
    uint64_t value = pl_cursor_uint(&cursor, field->size);
    return (int64_t)(field->is_signed ? pl_sign_extend(value, 8 * field->size) : value);
}

struct pl_bytes pl_trace_text(const struct pl_trace_field *field, struct pl_bytes raw)
{
    if (!field)
        return (struct pl_bytes){(const uint8_t *)"", 0};
    struct pl_cursor cursor = pl_cursor_at(raw, field->offset);
    size_t size = field->size ? field->size : pl_cursor_left(&cursor);
    if (field->is_located) {
        uint16_t offset = pl_cursor_u16(&cursor);
        size = pl_cursor_u16(&cursor);
        pl_cursor_seek(&cursor, offset);
    }
    struct pl_bytes text = pl_cursor_bytes(&cursor, size);
    text.size = strnlen((const char *)text.data, PL_MIN(text.size, (size_t)LONGEST_TEXT));
    return text;
}

void pl_trace_render(const struct pl_trace_format *format, struct pl_bytes raw,
                     struct pl_buffer *line)
{
    if (pl_equals(format->name, "print")) {
        struct pl_bytes text = pl_trace_text(pl_trace_field(format, "buf"), raw);
        text.size -= text.size && text.data[text.size - 1] == '\n';
        pl_buffer_print(line, "tracing_mark_write: ");
        pl_buffer_put(line, text.data, text.size);
        return;
    }
    pl_buffer_print(line, "%.200s: ", format->name);
    for (size_t i = 0; i < format->field_count && line->size < LONGEST_TEXT; i++) {
        const struct pl_trace_field *field = &format->fields[i];
        if (pl_starts_with(field->name, "common_"))
            continue;
        pl_buffer_print(line, "%.200s=", field->name);
        if (field->is_text) {
            struct pl_bytes text = pl_trace_text(field, raw);
            pl_buffer_put(line, text.data, text.size);
        } else {
            pl_buffer_print(line, "%" PRId64, pl_trace_number(field, raw));
        }
        pl_buffer_put_u8(line, ' ');
    }
}
