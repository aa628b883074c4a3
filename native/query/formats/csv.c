/* CSV as in RFC 4180, with LF between records. */
#include <string.h>

#include "base/c_locale.h"
#include "base/replacement.h"
#include "query/formats/formats.h"

static bool escape_for_csv(struct pl_buffer *output, char character)
{
    if (character == '"')
        pl_buffer_put(output, "\"\"", 2);
    else if (character == '\n' || character == '\t')
        pl_buffer_put_u8(output, (uint8_t)character);
    else
        return false;
    return true;
}

static bool looks_like_formula(const char *text)
{
    const char *first = text + strspn(text, " \t\n");
    return *text == '\t' || (*first && strchr("=+-@", *first));
}

/* Semicolons and tabs are quoted too, because spreadsheets in some locales split at them. */
static void put_text(struct pl_buffer *output, const char *text)
{
    bool is_quoted = strpbrk(text, "\",;\t\n") != NULL;
    if (is_quoted)
        pl_buffer_put_u8(output, '"');
    if (looks_like_formula(text))
        pl_buffer_put_u8(output, '\'');
    pl_put_escaped(output, text, escape_for_csv);
    if (is_quoted)
        pl_buffer_put_u8(output, '"');
}

struct pl_error *pl_write_csv(const struct pl_table *table, uint32_t rows, struct pl_sink *sink)
{
    struct pl_buffer *output = &sink->waiting;
    uint32_t columns = pl_table_column_count(table);
    for (uint32_t column = 0; column < columns; column++) {
        put_text(output, pl_table_column_name(table, column));
        pl_buffer_put_u8(output, column + 1 < columns ? ',' : '\n');
    }
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            if (pl_table_column_type(table, column) == PL_COLUMN_TEXT)
                put_text(output, pl_table_text(table, row, column));
            else
                pl_put_number(output, table, row, column);
            pl_buffer_put_u8(output, column + 1 < columns ? ',' : '\n');
        }
        PL_TRY(pl_sink_drain(sink));
    }
    return NULL;
}

struct pl_error *pl_table_save_csv(const struct pl_table *table, const char *path)
{
    PL_USE_C_LOCALE();
    PL_AUTO_REPLACEMENT struct pl_replacement file;
    PL_TRY(pl_replacement_init(&file, path));
    PL_AUTO_SINK struct pl_sink sink = {.fd = file.fd, .name = path};
    PL_TRY(pl_write_csv(table, pl_table_row_count(table), &sink));
    PL_TRY(pl_sink_flush(&sink));
    return pl_replacement_commit(&file);
}
