/* Numbers for programs to read. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "query/formats/formats.h"

/* A host program may have set a locale whose decimal point is something else. */
static void put_with_decimal_point(struct pl_buffer *output, const char *text)
{
    while (*text) {
        size_t length = strspn(text, "0123456789+-e");
        pl_buffer_put(output, text, length);
        text += length;
        if (*text)
            pl_buffer_put_u8(output, '.');
        text += strcspn(text, "0123456789");
    }
}

static bool put_real(struct pl_buffer *output, double value, enum pl_column_format format)
{
    const int percent_digits = 6;
    const int other_digits = 15;
    if (!isfinite(value))
        return false;
    char text[48];
    snprintf(text, sizeof text, "%.*g", format == PL_FORMAT_PERCENT ? percent_digits : other_digits,
             value);
    put_with_decimal_point(output, text);
    return true;
}

bool pl_put_number(struct pl_buffer *output, const struct pl_table *table, uint32_t row,
                   uint32_t column)
{
    enum pl_column_format format = pl_table_column_format(table, column);
    if (pl_table_column_type(table, column) == PL_COLUMN_REAL)
        return put_real(output, pl_table_real(table, row, column), format);
    int64_t value = pl_table_integer(table, row, column);
    if (value == PL_NO_VALUE)
        return false;
    if (format == PL_FORMAT_ADDRESS)
        pl_buffer_print(output, "0x%" PRIx64, (uint64_t)value);
    else
        pl_buffer_print(output, "%" PRId64, value);
    return true;
}
