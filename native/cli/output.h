/* Prints a table to standard output: for people, or as CSV or JSON. */
#ifndef PL_CLI_OUTPUT_H
#define PL_CLI_OUTPUT_H

#include "cli/arguments.h"
#include "cli/text_table.h"

enum pl_output_format {
    PL_OUTPUT_TABLE,
    PL_OUTPUT_CSV,
    PL_OUTPUT_JSON,
};

struct pl_output {
    uint32_t format; /* enum pl_output_format */
    uint32_t limit;  /* of rows; 0 for all */
};

/* --format */
extern const struct pl_option pl_output_option_list[];

struct pl_error *pl_output_parse(const struct pl_arguments *arguments, struct pl_output *output);

/* `view` is the table's name in JSON. A null `layout` shows people every column. */
struct pl_error *pl_output_table(const struct pl_output *output, const char *view,
                                 const struct pl_table *table, const struct pl_layout *layout);

#endif
