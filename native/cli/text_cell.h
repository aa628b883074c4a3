/* A table's cells as people read them. */
#ifndef PL_CLI_TEXT_CELL_H
#define PL_CLI_TEXT_CELL_H

#include "base/buffer.h"
#include "pathline/query.h"

/* Appends text that cannot drive a terminal. Tabs and line ends become spaces. */
void pl_put_plain_text(struct pl_buffer *output, const char *text);
void pl_put_grouped(struct pl_buffer *output, int64_t number);
/* Appends nothing for a cell without a value. */
void pl_put_cell(struct pl_buffer *output, const struct pl_table *table, uint32_t row,
                 uint32_t column);
/* "self_percent" becomes "Self %", and "has_lines" "Lines". */
void pl_put_heading(struct pl_buffer *output, const char *column_name);

enum {
    PL_BAR_WIDTH = 8
};

/* Up to PL_BAR_WIDTH block characters. */
void pl_put_bar(struct pl_buffer *output, double percent);

#endif
