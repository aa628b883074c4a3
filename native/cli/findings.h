/* Findings for people to read. */
#ifndef PL_CLI_FINDINGS_H
#define PL_CLI_FINDINGS_H

#include "base/error.h"
#include "pathline/query.h"

/* Prints the view `findings`, each with the options that show what it is about. */
struct pl_error *pl_print_findings(const struct pl_table *findings);
/* Prints only their headlines, to stand above another view. Nothing if there are none. */
struct pl_error *pl_print_headlines(struct pl_report *report, const struct pl_query *query);

#endif
