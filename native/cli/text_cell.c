/* Formats cells and headings for people. */
#include "cli/text_cell.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "query/formats/formats.h"

static bool escape_for_people(struct pl_buffer *output, char character)
{
    if (character == '\t')
        pl_buffer_print(output, "    ");
    else if (character == '\n')
        pl_buffer_put_u8(output, ' ');
    else
        return false;
    return true;
}

void pl_put_plain_text(struct pl_buffer *output, const char *text)
{
    pl_put_escaped(output, text, escape_for_people);
}

void pl_put_grouped(struct pl_buffer *output, int64_t number)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, number);
    for (int index = 0; index < length; index++) {
        if (index && isdigit((unsigned char)digits[index - 1]) && (length - index) % 3 == 0)
            pl_buffer_put_u8(output, ',');
        pl_buffer_put_u8(output, (uint8_t)digits[index]);
    }
}

static void put_real(struct pl_buffer *output, double value, enum pl_column_format format)
{
    const double large = 1e4;
    const double too_large = 1e18;
    if (!isfinite(value))
        return;
    if (format == PL_FORMAT_PERCENT)
        pl_buffer_print(output, "%.2f%%", value);
    else if (format == PL_FORMAT_SECONDS)
        pl_buffer_print(output, "%.6f", value);
    else if (fabs(value) >= large && fabs(value) < too_large)
        pl_put_grouped(output, llround(value));
    else
        pl_buffer_print(output, "%.5g", value);
}

void pl_put_cell(struct pl_buffer *output, const struct pl_table *table, uint32_t row,
                 uint32_t column)
{
    enum pl_column_format format = pl_table_column_format(table, column);
    int64_t integer = pl_table_integer(table, row, column);
    if (format == PL_FORMAT_TEXT)
        pl_put_plain_text(output, pl_table_text(table, row, column));
    else if (pl_table_column_type(table, column) == PL_COLUMN_REAL)
        put_real(output, pl_table_real(table, row, column), format);
    else if (integer == PL_NO_VALUE)
        return;
    else if (format == PL_FORMAT_FLAG)
        pl_buffer_print(output, "%s", integer ? "yes" : "no");
    else if (format == PL_FORMAT_COUNT || format == PL_FORMAT_BYTES)
        pl_put_grouped(output, integer);
    else
        pl_put_number(output, table, row, column);
}

void pl_put_heading(struct pl_buffer *output, const char *column_name)
{
    const char *source = strchr(column_name, ':');
    if (source) {
        pl_put_plain_text(output, source + 1);
        return;
    }
    const char *name = column_name;
    if (pl_starts_with(name, "is_") || pl_starts_with(name, "has_"))
        name = strchr(name, '_') + 1;
    static const char *const acronyms[] = {"l1d", "llc", "tlb", "dram"};
    const char *capitals_end = name + 1;
    for (const char *next = name; *next; next++) {
        for (size_t i = 0; i < PL_COUNT_OF(acronyms); i++) {
            if (pl_starts_with(next, acronyms[i]) && (next == name || next[-1] == '_'))
                capitals_end = next + strlen(acronyms[i]);
        }
        if (pl_equals(next, "percent")) {
            pl_buffer_put_u8(output, '%');
            return;
        }
        int character = *next == '_' ? ' ' : (unsigned char)*next;
        pl_buffer_put_u8(output, (uint8_t)(next < capitals_end ? toupper(character) : character));
    }
}

void pl_put_bar(struct pl_buffer *output, double percent)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    const long per_block = PL_COUNT_OF(eighths) - 1;
    long left =
        percent > 0 ? lround(fmin(percent, 100) / 100 * PL_BAR_WIDTH * (double)per_block) : 0;
    for (; left > 0; left -= per_block)
        pl_buffer_print(output, "%s", eighths[PL_MIN(left, per_block)]);
}
