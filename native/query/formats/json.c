/* JSON: {"view": ..., "rows": [...]}, with a row on each line. */
#include <string.h>

#include "query/formats/formats.h"

static void put_literal(struct pl_buffer *output, const char *text)
{
    pl_buffer_put(output, text, strlen(text));
}

static bool escape_for_json(struct pl_buffer *output, char character)
{
    if (character == '"' || character == '\\')
        pl_buffer_print(output, "\\%c", character);
    else if (character == '\n')
        put_literal(output, "\\n");
    else if (character == '\t')
        put_literal(output, "\\t");
    else if (character < ' ' || character > '~')
        pl_buffer_print(output, "\\u%04x", (unsigned)character);
    else
        return false;
    return true;
}

static void put_string(struct pl_buffer *output, const char *text)
{
    pl_buffer_put_u8(output, '"');
    pl_put_escaped(output, text, escape_for_json);
    pl_buffer_put_u8(output, '"');
}

static void put_cell(struct pl_buffer *output, const struct pl_table *table, uint32_t row,
                     uint32_t column)
{
    enum pl_column_format format = pl_table_column_format(table, column);
    int64_t integer = pl_table_integer(table, row, column);
    if (format == PL_FORMAT_TEXT) {
        put_string(output, pl_table_text(table, row, column));
    } else if (format == PL_FORMAT_FLAG && integer != PL_NO_VALUE) {
        put_literal(output, integer ? "true" : "false");
    } else if (format == PL_FORMAT_ADDRESS && integer != PL_NO_VALUE) {
        /* As a string, because many readers keep only 53 bits of a number. */
        pl_buffer_put_u8(output, '"');
        pl_put_number(output, table, row, column);
        pl_buffer_put_u8(output, '"');
    } else if (!pl_put_number(output, table, row, column)) {
        put_literal(output, "null");
    }
}

struct pl_error *pl_write_json(const struct pl_table *table, uint32_t rows, const char *view,
                               struct pl_sink *sink)
{
    struct pl_buffer *output = &sink->waiting;
    put_literal(output, "{\"view\": ");
    put_string(output, view);
    put_literal(output, ", \"rows\": [");
    for (uint32_t row = 0; row < rows; row++) {
        put_literal(output, row ? ",\n{" : "\n{");
        for (uint32_t column = 0; column < pl_table_column_count(table); column++) {
            put_literal(output, column ? ", " : "");
            put_string(output, pl_table_column_name(table, column));
            put_literal(output, ": ");
            put_cell(output, table, row, column);
        }
        put_literal(output, "}");
        PL_TRY(pl_sink_drain(sink));
    }
    put_literal(output, "\n]}\n");
    return NULL;
}
