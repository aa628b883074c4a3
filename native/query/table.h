/* Builds the tables that the public API hands out.
 *
 *     PL_AUTO_TABLE struct pl_table *table = NULL;
 *     PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
 *     pl_table_put_text(table, name);      (every cell, from left to right, row after row)
 *     pl_table_put_integer(table, count);
 *     return pl_table_finish(&table, result);
 *
 * Running out of memory drops the cell and fails pl_table_finish, so a builder checks once.
 */
#ifndef PL_QUERY_TABLE_H
#define PL_QUERY_TABLE_H

#include "base/buffer.h"
#include "base/error.h"
#include "pathline/query.h"

struct pl_column {
    const char *name;
    enum pl_column_format format;
};

/* Copies the columns. */
struct pl_error *pl_table_create(const struct pl_column *columns, size_t count,
                                 struct pl_table **table);
/* Only before the first cell. A null name counts as running out of memory. */
void pl_table_add_column(struct pl_table *table, const char *name, enum pl_column_format format);
/* Says that the rows will be a tree, depth first, and which column will hold their depths. */
void pl_table_make_tree(struct pl_table *table, const char *depth_column);

static inline void pl_table_destroy_indirect(struct pl_table **table)
{
    pl_table_destroy(*table);
}

#define PL_AUTO_TABLE PL_CLEANUP(pl_table_destroy_indirect)

void pl_table_put_integer(struct pl_table *table, int64_t value);
/* For counts, sizes and addresses. */
void pl_table_put_unsigned(struct pl_table *table, uint64_t value);
/* PL_NONE becomes PL_NO_VALUE. */
void pl_table_put_id(struct pl_table *table, uint32_t id);
void pl_table_put_real(struct pl_table *table, double value);
/* Copies `text`; null is "". */
void pl_table_put_text(struct pl_table *table, const char *text);
/* Likewise, and passes on the buffer's lack of memory. */
void pl_table_put_buffer(struct pl_table *table, struct pl_buffer *text);
/* For text that outlives the table: a literal, or a text of the report. */
void pl_table_put_lasting_text(struct pl_table *table, const char *text);
/* A copy that lasts as long as the table, for many cells to share; null when memory runs out. */
const char *pl_table_keep_text(struct pl_table *table, const char *text);
void pl_table_put_format(struct pl_table *table, const char *format, ...) PL_PRINTF(2, 3);

/* Moves the table into `result`, unless a cell was dropped. */
struct pl_error *pl_table_finish(struct pl_table **table, struct pl_table **result);

#endif
