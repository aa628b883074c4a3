/* Tables for people: aligned, and on a terminal cut to its width. */
#ifndef PL_CLI_TEXT_TABLE_H
#define PL_CLI_TEXT_TABLE_H

#include "pathline/query.h"
#include "query/formats/sink.h"

/* Lists of columns are names with spaces between them. */
struct pl_layout {
    /* Null for all. "file+line" is one column, with the file's name and the line. */
    const char *columns;
    /* These stand below their row, on lines of their own, unless they are empty. */
    const char *notes;
    const char *bar;     /* a share to draw as a bar, on a terminal */
    const char *section; /* a column whose text stands above each run of rows that share it */
    bool is_tree;        /* `function` is indented by `depth` */
    bool hides_zeros;
    bool drops_prefix; /* "self_before" is headed "Before" */
};

/* Writes the first `rows` rows, and says how many more there are. */
struct pl_error *pl_write_text_table(const struct pl_table *table, uint32_t rows,
                                     const struct pl_layout *layout, struct pl_sink *sink);

#endif
