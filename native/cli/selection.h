/* The options that choose samples, shared by the commands that query a report. */
#ifndef PL_CLI_SELECTION_H
#define PL_CLI_SELECTION_H

#include "cli/arguments.h"
#include "pathline/query.h"

extern const struct pl_option pl_selection_option_list[];

/* Fills a zeroed selection. Deinitialise it even if this fails. */
struct pl_error *pl_selection_parse(const struct pl_arguments *arguments,
                                    struct pl_selection *selection);
void pl_selection_deinit(struct pl_selection *selection);

/* Prints the selection's warnings to stderr. */
struct pl_error *pl_selection_warn(struct pl_report *report, const struct pl_selection *selection);

#endif
