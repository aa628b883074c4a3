/* Numbers for programs to read. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "query/formats/formats.h"

static bool put_real(struct pl_buffer *output, double value, enum pl_column_format format)
{
    const int percent_digits = 6;
    const int other_digits = 15;
    if (!isfinite(value))
        return false;
    char text[48];
    int length = snprintf(text, sizeof text, "%.*g",
                          format == PL_FORMAT_PERCENT ? percent_digits : other_digits, value);
    pl_buffer_put(output, text, (size_t)length);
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
