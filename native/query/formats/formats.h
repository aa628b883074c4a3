/* Tables as CSV and JSON. Both leave the end of their output waiting in the sink. */
#ifndef PL_QUERY_FORMATS_FORMATS_H
#define PL_QUERY_FORMATS_FORMATS_H

#include "pathline/query.h"
#include "query/formats/sink.h"

/* These write the first `rows` rows. */
struct pl_error *pl_write_csv(const struct pl_table *table, uint32_t rows, struct pl_sink *sink);
struct pl_error *pl_write_json(const struct pl_table *table, uint32_t rows, const char *view,
                               struct pl_sink *sink);

/* Appends a cell that is no text, for programs to read, whatever the locale. Returns false, and
 * appends nothing, if it has no value. */
bool pl_put_number(struct pl_buffer *output, const struct pl_table *table, uint32_t row,
                   uint32_t column);

#endif
