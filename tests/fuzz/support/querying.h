/* Asks a report for a table or an export, as the input says. */
#ifndef PL_FUZZ_QUERYING_H
#define PL_FUZZ_QUERYING_H

#include "pathline.h"
#include "support/harness.h"

/* Reads every cell and sorts once, then destroys the table. */
void use_table(struct pl_table *table);

/* `choices` has the view or export in its first byte, then its arguments. Missing ones are 0. */
struct pl_error *query_as_chosen(struct pl_report *report, struct pl_bytes choices);

#endif
